// Gives a row its margin and its verdict on each basis.
#pragma once

#include <span>

#include "analysis/diff/side.hpp"

namespace hotseam::diff {

class Judge {
 public:
  Judge(const Both<Side>& sides, const Comparison& comparison) : sides_(sides), comparison_(comparison) {}

  static bool is_testable(double samples) { return samples >= kFewestSamples; }
  static size_t count_testable(std::span<const Both<Tally>> rows);

  // The false alarms are shared out equally among the graph, the functions by self and by total, the lines, and the
  // small tables together, so that the many frames do not widen the margins of the few phases.
  static NoiseTest test_for_family(size_t testable_rows) { return {kFalseAlarmRate / 5, testable_rows}; }

  Change judge(const Both<Tally>& row, const NoiseTest& test) const;

  // The factor by which most of these rows' shares changed, or 1 if there is no clear one. The rows do not overlap.
  double common_factor(std::span<const Both<Tally>> rows, const NoiseTest& test) const;

 private:
  Both<Estimate> estimates(const Both<Tally>& row, Basis basis) const;
  Judgement judge_values(const Both<Tally>& row, Basis basis, const NoiseTest& test) const;
  Verdict verdict_on_moved_share(const Both<Tally>& row, const Judgement& of_amount, const NoiseTest& test) const;
  bool agrees_with(const Both<Tally>& row, double factor, const NoiseTest& test) const;

  const Both<Side>& sides_;
  const Comparison& comparison_;
};

}  // namespace hotseam::diff
