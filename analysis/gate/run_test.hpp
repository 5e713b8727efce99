// Whether a figure differs between two groups of runs by more than the runs of each differ among themselves.
#pragma once

#include <vector>

#include "analysis/diff/comparison.hpp"

namespace hotseam::gate {

using diff::Both;

// The value that Student's t exceeds with this chance, which is under a half.
double t_quantile(double chance, size_t freedom);

// Student's test on square roots, on which a rare row varies about as much as a common one.
class RunTest {
 public:
  // A value for each run, of which there are at least three in all. `quantum` is what one sample adds.
  RunTest(const Both<std::vector<double>>& runs, double quantum);
  // For runs that were made in pairs, the nth of each side together. What hit both of a pair alike then drops out.
  static RunTest paired(const Both<std::vector<double>>& runs, double quantum);

  double mean(size_t side) const { return means_[side]; }
  double change() const { return means_[1] - means_[0]; }
  double t() const { return (roots_[1] - roots_[0]) / error_; }
  size_t freedom() const { return freedom_; }
  // If each side had so many runs.
  size_t freedom(size_t runs) const { return (is_paired_ ? 1 : 2) * (runs - 1); }

  // The rise that would have this t.
  double rise_at(double t) const;
  // The same if each side had so many runs like these.
  double rise_at(double t, size_t runs) const;

 private:
  Both<double> means_{};
  Both<double> roots_{};
  double deviation_ = 0;  // of one run's root
  double error_ = 0;      // of the difference between the means of the roots
  size_t freedom_;
  bool is_paired_ = false;
};

}  // namespace hotseam::gate
