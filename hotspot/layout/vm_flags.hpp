#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hotspot/layout/vm_layout.hpp"

namespace hotseam::hotspot {

// One of the running JVM's boolean -XX flags.
struct BoolFlag {
  bool* value;
  bool is_default;  // neither the user nor the JVM's ergonomics chose it
};

std::optional<BoolFlag> find_bool_flag(const VmLayout& layout, std::string_view name);

// The address of its value, or 0 if the JVM has no such flag.
Address address_of_flag(const VmLayout& layout, std::string_view name);

// Empty if the flag is not set.
std::string text_flag(const VmLayout& layout, std::string_view name);

inline bool flag_is_on(const VmLayout& layout, std::string_view name) {
  const std::optional<BoolFlag> flag = find_bool_flag(layout, name);
  return flag && *flag->value;
}

}  // namespace hotseam::hotspot
