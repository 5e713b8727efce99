#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace hotseam::output {

// Numbers distinct values in the order in which they are first seen.
template <class T>
class Interner {
 public:
  uint32_t intern(const T& value) {
    const auto [entry, added] = ids_.try_emplace(value, static_cast<uint32_t>(values_.size()));
    if (added) values_.push_back(value);
    return entry->second;
  }

  const std::vector<T>& values() const { return values_; }

 private:
  std::map<T, uint32_t> ids_;
  std::vector<T> values_;
};

}  // namespace hotseam::output
