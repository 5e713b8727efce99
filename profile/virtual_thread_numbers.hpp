#pragma once

#include <map>
#include <unordered_map>

#include "profile/profile.hpp"

namespace hotseam {

// A virtual thread gets a number for each of its names, as other threads have an entry for each.
class VirtualThreadNumbers {
 public:
  // `unused` if the thread has none yet under that name.
  uint32_t number_of(const recording::Label& mounted, uint32_t unused) {
    const uint32_t name = mounted.text;
    Latest& latest = latest_.try_emplace(mounted.number, Latest{name, unused}).first->second;
    // A name cannot be read during a collection.
    if (name == latest.name || name == 0) return latest.number;
    earlier_.try_emplace({mounted.number, latest.name}, latest.number);
    latest = {name, earlier_.try_emplace({mounted.number, name}, unused).first->second};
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

}  // namespace hotseam
