// A profile's CPU time, summed by activity and by GC phase.
#pragma once

#include <string>
#include <vector>

#include "analysis/activity/attribution.hpp"
#include "profile/selection.hpp"

namespace hotseam::output::activity {

struct Split {
  Measure measure;
  uint64_t total = 0;
  std::vector<uint64_t> by_activity;
  std::vector<uint64_t> by_phase;
  std::string collector;           // empty if not known
  std::vector<std::string> notes;  // why phases are missing

  uint64_t gc() const { return by_activity[static_cast<size_t>(Activity::gc)]; }
};

Split split_cpu(const Profile& profile, const Selection& selection);

// As plain text. `total` is the option of that name.
std::string write_split(const Split& split, bool total);

}  // namespace hotseam::output::activity
