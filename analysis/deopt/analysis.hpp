// A recording's deoptimizations, grouped by site, with their cost, their culprits and the storms among them.
// docs/deoptimization.md defines the terms. All text is printable.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "analysis/summary.hpp"
#include "profile/profile.hpp"

namespace hotseam::deopt {

// A storm of recompilation: this many of a method's compilations failed at a site where an earlier one had.
constexpr uint64_t kStormRepeats = 8;
// Or this many failed in all.
constexpr uint64_t kStormCompilations = 40;
// A storm of traps: one compilation took the same trap this often, and was kept.
constexpr uint64_t kStormTraps = 100;

struct Place {
  Function method;
  std::string file;
  int32_t bci = -1;
  uint32_t line = 0;

  auto operator<=>(const Place&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm on <=>
};
Place place_of(const Profile& profile, const Line& line);

// In nanoseconds of CPU time.
struct Cost {
  uint64_t compiling = 0;
  uint64_t slower_tiers = 0;
  uint64_t deoptimizing = 0;

  uint64_t total() const { return compiling + slower_tiers + deoptimizing; }
  void operator+=(const Cost& other) {
    compiling += other.compiling;
    slower_tiers += other.slower_tiers;
    deoptimizing += other.deoptimizing;
  }
};

// One reason, at one bytecode, in the compilations of one method.
struct Site {
  DeoptKind kind = DeoptKind::trap;
  std::string reason;         // or cause
  std::vector<Place> scopes;  // from the innermost to the compiled method; only that for invalidated code
  std::map<std::string, uint64_t> actions;
  uint64_t count = 0;
  uint64_t frames = 0;  // that were running in the code that it threw away, and are not in `count`
  uint64_t compilations = 0;
  uint64_t first_ns = 0;
  uint64_t last_ns = 0;
  Cost cost;
  bool leads_storm = false;
};

// The sum of the sites in one method's compilations.
struct Method {
  Function function;
  uint64_t sites = 0;
  uint64_t compilations = 0;
  Cost cost;
};

struct Storm {
  enum class Kind : uint8_t { recompilation, repeated_trap };
  Kind kind = Kind::recompilation;
  uint32_t site = 0;   // the one that did most
  uint64_t count = 0;  // the method's compilations, or the traps
  uint64_t first_ns = 0;
  uint64_t last_ns = 0;
  Cost cost;  // of the whole method, or of the trap's site
};

// Code whose action invalidated compiled code.
struct Culprit {
  std::string cause;
  std::string class_name;     // that was loaded or redefined, or empty
  std::vector<Place> frames;  // the innermost of the application's, after the method that they called
  size_t own_frame = 0;       // the first of the application's among them
  std::string thread;         // the first that did it
  uint64_t count = 0;
  std::map<uint32_t, uint64_t> count_by_site;
};

struct Reason {
  DeoptKind kind = DeoptKind::trap;
  std::string name;
  uint64_t count = 0;
  uint64_t sites = 0;
  Cost cost;
};

struct Analysis {
  bool is_captured = true;
  DeoptCounts counts;
  Cost cost;
  bool knows_compile_tasks = false;  // if not, no cost of compiling can be found
  std::vector<Site> sites;           // those that lead a storm, and then by count
  std::vector<uint32_t> by_cost;     // the sites that have any
  std::vector<Method> methods;       // by cost
  std::vector<Storm> storms;         // in the order of their sites
  std::vector<Culprit> culprits;     // by count
  std::vector<Reason> reasons;       // by count

  std::vector<uint32_t> site_of_deopt;  // by the recording's deoptimization; meaningless for a routine one
  // By sample of the event `spans`: the site that it would be charged to as CPU time.
  std::map<uint32_t, uint32_t> site_of_span_sample;

  // The one that invalidated the site's code most often, or null.
  const Culprit* main_culprit(uint32_t site) const;
};

Analysis analyze(const Profile& profile);

}  // namespace hotseam::deopt
