// The few things that cost most in a profile, which the summary, the report and the page all open with.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "analysis/activity/attribution.hpp"
#include "analysis/deopt/analysis.hpp"
#include "analysis/jit/analysis.hpp"
#include "analysis/spans/deadlocks.hpp"
#include "analysis/spans/explanation.hpp"
#include "profile/selection.hpp"

namespace hotseam::findings {

using deopt::Place;

// A function, with all that is charged to it: see profile/ownership.hpp.
struct HotFunction {
  Place place;  // at its costliest line, if it has lines
  uint64_t count = 0;
  uint64_t at_line = 0;
  // These two if they have more than half of that line.
  std::optional<Function> callee;
  std::optional<Function> label;
};

struct Collection {
  uint64_t count = 0;            // of the view
  std::optional<uint8_t> phase;  // that has more than half of them
  uint64_t paused_ns = 0;
  uint64_t longest_pause_ns = 0;
};

struct Compilation {
  uint64_t count = 0;
  std::optional<Function> costliest;
  uint64_t of_costliest = 0;
};

struct Storms {
  size_t count = 0;
  uint64_t cost_ns = 0;  // of CPU time
  // The costliest. With patterns there is none, since its names may be among those that they leave out.
  std::optional<deopt::Storm> worst;
  deopt::Site site;
  std::optional<Place> culprit;
};

struct Contention {
  HotFunction waiter;  // in nanoseconds
};

// The hot methods that stay out of C2's code for one reason.
struct SlowMethods {
  jit::SlowMethod worst;
  size_t count = 0;
  uint64_t samples = 0;
};

struct Finding {
  double share = 0;  // its cost, as a part of the view's whole; 0 if it is in another unit
  std::variant<HotFunction, Collection, Compilation, Storms, Contention, spans::Explanation, spans::Deadlock, jit::Call,
               SlowMethods>
      what;
};

struct Findings {
  Measure measure;
  uint64_t whole = 0;
  uint64_t idle = 0;  // wall-clock time that is left out of the whole
  uint64_t duration_ns = 0;
  uint64_t running_samples = 0;  // what the samples of calls and slow methods are a part of
  std::vector<Finding> ranked;
};

// No further call of a jit::Analysis has enough samples to be a finding.
constexpr size_t kCallsConsidered = 50;

// What the caller has worked out already, so that it is not done again.
struct Known {
  const jit::Analysis* choices = nullptr;
  const activity::Attributor* attributor = nullptr;
};

// The selection is of `view`, which the options made of the profile.
Findings find(const Profile& profile, const View& view, Selection selection, const ViewOptions& options,
              const deopt::Analysis& deopts, Known known = {});

}  // namespace hotseam::findings
