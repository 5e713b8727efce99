#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <ranges>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "base/index_table.hpp"

namespace hotseam {

// Of a number, a text, a list or a tuple of those, or a struct whose fields() gives such a tuple.
template <class T>
uint64_t hash_of(const T& value) {
  uint64_t hash = 0;
  const auto add = [&](const auto&... parts) {
    ((hash = std::rotl((hash + hash_of(parts) + 1) * 0xbf58476d1ce4e5b9, 31)), ...);
  };
  if constexpr (std::is_scalar_v<T>) {
    hash = static_cast<uint64_t>(value);
  } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
    hash = std::hash<std::string_view>()(value);
  } else if constexpr (std::ranges::range<T>) {
    for (const auto& element : value) add(element);
  } else if constexpr (requires { value.fields(); }) {
    std::apply(add, value.fields());
  } else {
    std::apply(add, value);
  }
  return hash;
}

// Numbers distinct values from 0, in the order in which they are first seen.
template <class T, class List = std::vector<T>>
class Interner {
 public:
  struct Entry {
    uint32_t number;
    bool is_new;
  };

  Entry add(const T& value) {
    for (uint64_t key = hash_of(value);; ++key) {
      const uint32_t number = numbers_.put(key, size());
      const bool is_new = number == size();
      if (is_new) values_.push_back(value);
      if (is_new || values_[number] == value) return {number, is_new};
    }
  }
  uint32_t intern(const T& value) { return add(value).number; }

  std::optional<uint32_t> find(const T& value) const {
    for (uint64_t key = hash_of(value);; ++key) {
      const uint32_t number = numbers_.find(key);
      if (number == IndexTable::kNone) return std::nullopt;
      if (values_[number] == value) return number;
    }
  }

  uint32_t size() const { return static_cast<uint32_t>(values_.size()); }
  decltype(auto) operator[](uint32_t number) const { return values_[number]; }
  const List& values() const& { return values_; }
  List values() && { return std::move(values_); }

 private:
  IndexTable numbers_;
  List values_;
};

}  // namespace hotseam
