// Which of HotSpot's functions and threads do what.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "analysis/activity/attribution.hpp"

namespace hotseam::activity {

enum class Phase : uint8_t {
  evacuation,
  marking,
  remembered_set_scan,
  card_update,
  reference_update,
  compaction,
  root_scan,
  reference_processing,
  unloading,
  barriers,
  setup_cleanup,
  heap_resizing,
  heuristics,
  waiting,
  other,
};

enum class Collector : uint8_t {
  any,
  serial,
  parallel,
  cms,
  g1,
  z,
  generational_z,
  shenandoah,
  generational_shenandoah
};

// Where a rule holds, by what the function's callers were doing: a bit for each phase, and one for all that is not GC.
using Scope = uint32_t;
constexpr Scope within(Phase phase) {
  return 1U << static_cast<unsigned>(phase);
}
constexpr Scope kOutsideGc = within(Phase::other) << 1;

struct Rule {
  Collector collector;  // the only one that runs these functions
  Activity activity;
  Phase phase;
  Scope scope;
  // Beginnings of functions' names, with spaces between them. One that starts with * may stand anywhere in a name.
  std::string_view patterns;
};
std::span<const Rule> rules();

// The rule with the longest pattern that fits, or null.
const Rule* rule_for(std::string_view function);

struct ThreadRule {
  std::string_view prefix;  // short enough for a name that the kernel has cut
  Activity activity;
  Collector collector;
};
std::span<const ThreadRule> thread_rules();

}  // namespace hotseam::activity
