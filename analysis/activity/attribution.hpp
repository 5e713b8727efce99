// What a sample's CPU time was spent on: the application, a phase of the collector, the compilers and so on.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/view.hpp"

namespace hotseam::activity {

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
  explicit Attributor(const View& view);

  Attribution of(uint32_t thread, uint32_t stack) const;

  // Whether the stack has frames of the JVM and no name for any of them.
  bool lacks_symbols(uint32_t stack) const { return state_of(stack).has_nameless && !state_of(stack).has_named; }

  bool has_java(uint32_t stack) const { return state_of(stack).has_java; }

  // Such as "G1". Empty if nothing tells, and a list if recordings of several were merged.
  std::string collector() const;

  // What is known of a stack from its frames alone.
  struct State {
    Attribution attribution;
    bool is_settled = false;  // whatever the thread is called
    bool has_java = false;
    bool has_named = false;  // these two are about frames of the JVM
    bool has_nameless = false;

    auto fields() const {
      return std::tie(attribution.activity, attribution.gc_phase, is_settled, has_java, has_named, has_nameless);
    }
    bool operator==(const State& other) const { return fields() == other.fields(); }
  };

 private:
  const State& state_of(uint32_t stack) const { return states_[of_stack_[stack]]; }

  std::vector<State> states_;
  PackedTable<uint16_t> of_stack_{0};
  std::vector<Activity> of_thread_;
  uint32_t collectors_ = 0;  // a bit for each that was seen
};

}  // namespace hotseam::activity
