#pragma once

#include <string_view>

namespace hotseam::hotspot {

// The kernel keeps 15 bytes of a thread's name. The JVM cuts a longer one at its end or, from JDK 26 on, in its middle.
constexpr bool is_kernel_name_of(std::string_view kernel_name, std::string_view name) {
  constexpr size_t kKept = 15;
  constexpr size_t kKeptOfStart = 7;
  constexpr size_t kKeptOfEnd = 6;
  if (kernel_name == name.substr(0, kKept)) return true;
  return kernel_name.size() == kKept && name.size() > kKept && kernel_name.substr(kKeptOfStart, 2) == ".." &&
         kernel_name.starts_with(name.substr(0, kKeptOfStart)) &&
         kernel_name.ends_with(name.substr(name.size() - kKeptOfEnd));
}

constexpr std::string_view kWatcherName = "VM Periodic Task Thread";

// A few of the JVM's threads have their name only as a constant in its code, and in the kernel.
constexpr std::string_view complete_kernel_name(std::string_view name) {
  for (const std::string_view whole : {kWatcherName, {"ArchiveWorkerThread"}, {"JFR Sampler Thread"}}) {
    if (is_kernel_name_of(name, whole)) return whole;
  }
  return name;
}

}  // namespace hotseam::hotspot
