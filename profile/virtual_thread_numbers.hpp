#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "base/text.hpp"
#include "recording/recording.hpp"

namespace hotseam::output {

// A virtual thread gets a number for each of its names, as other threads have an entry for each.
class VirtualThreadNumbers {
 public:
  // `unused` if the sample's thread has none yet under that name.
  uint32_t number_of(const recording::Sample& sample, uint32_t unused) {
    const uint32_t name = sample.virtual_thread_name;
    Latest& latest = latest_.try_emplace(sample.virtual_thread, Latest{name, unused}).first->second;
    // A name cannot be read during a collection.
    if (name == latest.name || name == recording::kNoWord) return latest.number;
    earlier_.try_emplace({sample.virtual_thread, latest.name}, latest.number);
    latest = {name, earlier_.try_emplace({sample.virtual_thread, name}, unused).first->second};
    return latest.number;
  }

 private:
  struct Latest {
    uint32_t name;
    uint32_t number;
  };

  std::unordered_map<uint64_t, Latest> latest_;
  std::map<std::pair<uint64_t, uint32_t>, uint32_t> earlier_;  // only of those that were renamed
};

inline std::string virtual_thread_name(const recording::Recording& recording, const recording::Sample& sample) {
  return sample.virtual_thread_name == recording::kNoWord ? "" : printable(recording.words[sample.virtual_thread_name]);
}

}  // namespace hotseam::output
