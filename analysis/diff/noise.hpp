// How far two measurements of the same thing may lie apart by chance.
#pragma once

#include <array>
#include <cstddef>

namespace hotseam::diff {

// A run is cut into so many stretches of equal length, whose differences show how unevenly a row's samples come.
constexpr size_t kSlices = 32;

// One sample, whatever it weighs, or the equal samples of an idle thread or of a line of collapsed stacks.
struct Observation {
  double amount = 0;
  double samples = 1;
  // It is spread over this time, which is counted in slices.
  float begin = 0;
  float end = 0;
};

// The observations of one row on one side.
struct Tally {
  double amount = 0;
  double samples = 0;
  double squares = 0;  // of the samples' weights
  std::array<double, kSlices> by_slice{};

  void add(const Observation& observation);
  void add(const Tally& other);
};

struct Estimate {
  double value = 0;
  double sampling_variance = 0;  // if every sample were independent
  double slice_variance = 0;     // as neighbouring slices differ; 0 if there are no times
  double quantum = 0;            // what a typical sample would add to the value
  bool is_share = false;

  Estimate times(double factor) const;
};

// `weight` is that of a typical sample.
Estimate estimate_amount(const Tally& row, double weight, bool has_times);
Estimate estimate_share(const Tally& row, const Tally& all, double weight, bool has_times);

// The amount within a fixed piece of work, which is the same whether or not the whole program ran by fits and starts.
Estimate estimate_work(const Tally& row, const Tally& all, double weight, bool has_times);

// The same share as that of everything else. It is the smaller of the two that is skewed by being rare.
Estimate rest_of(Estimate share);

// A test of so many rows that raises any false alarm with a chance of at most `rate`.
class NoiseTest {
 public:
  NoiseTest(double rate, size_t rows);

  // How large a difference in the direction of the one between these two has to be.
  struct Margins {
    double sampling = 0;  // to be no sampling noise
    double whole = 0;     // and no more than the unevenness of the runs either
  };
  Margins margins(const Estimate& a, const Estimate& b) const;

 private:
  double normal_quantile_;
  double student_quantile_;
};

}  // namespace hotseam::diff
