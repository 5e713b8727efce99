#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>

namespace hotseam::output::formats {

// Numbers distinct byte strings from 1, for tables whose entries are written when they are first seen.
class Numbering {
 public:
  struct Entry {
    uint32_t number = 0;
    bool is_new = false;
  };

  Entry add(std::string key) {
    const auto [entry, added] = numbers_.try_emplace(std::move(key), numbers_.size() + 1);
    return {entry->second, added};
  }

 private:
  std::unordered_map<std::string, uint32_t> numbers_;
};

}  // namespace hotseam::output::formats
