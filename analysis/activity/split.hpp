// A profile's CPU time, summed by activity and by GC phase.
#pragma once

#include <string>
#include <vector>

#include "analysis/activity/attribution.hpp"
#include "profile/selection.hpp"

namespace hotseam::activity {

struct Split {
  Measure measure;
  uint64_t total = 0;
  std::vector<uint64_t> by_activity;
  std::vector<uint64_t> by_phase;
  std::string collector;           // empty if not known
  std::vector<Degradation> notes;  // why phases are missing

  uint64_t gc() const { return by_activity[static_cast<size_t>(Activity::gc)]; }
};

Split split_cpu(const View& view, const Selection& selection);

}  // namespace hotseam::activity
