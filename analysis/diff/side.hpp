// One side's samples, as observations.
#pragma once

#include <vector>

#include "analysis/diff/comparison.hpp"
#include "analysis/diff/noise.hpp"
#include "profile/selection.hpp"

namespace hotseam::diff {

struct Side {
  View view;
  Selection selection;                    // has an entry for each sample
  std::vector<Observation> observations;  // by entry
  Tally all;
  double step = 1;  // the amount of one count
  double typical_weight = 0;
  double seconds = 0;
  bool has_times = false;
  bool has_samples = true;                // false for counts that cannot be traced back to samples
  std::optional<Degradation> assumption;  // about the counts of a collapsed file

  bool has_lines() const;
};

// The counts become amounts in the measure's unit, or stay counts.
Side observe(const Profile& profile, View view, const Settings& settings, bool as_counts);

bool has_unit(const Measure& measure);

}  // namespace hotseam::diff
