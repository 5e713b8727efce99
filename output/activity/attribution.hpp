// What a sample's CPU time was spent on: the application, a phase of the collector, the compilers and so on.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "output/profile.hpp"

namespace hotseam::output::activity {

enum class Activity : uint8_t {
  application,  // Java code, with the interpreter and stubs that it runs in
  gc,
  jit,
  jvm,     // the rest of libjvm: class loading, safepoints, start-up
  native,  // libraries and the kernel, called by the application or on threads of their own
  unknown,
};

struct Name {
  std::string_view id;  // for JSON and addresses
  std::string_view text;
};
// By Activity.
std::span<const Name> activity_names();
// By phase. The last is "other".
std::span<const Name> gc_phase_names();

struct Attribution {
  Activity activity = Activity::unknown;
  uint8_t gc_phase = 0;  // for Activity::gc
};

class Attributor {
 public:
  explicit Attributor(const Profile& profile);

  Attribution of(uint32_t thread, uint32_t stack) const;

 private:
  std::vector<Attribution> of_stack_;
  std::vector<Attribution> of_thread_;
};

}  // namespace hotseam::output::activity
