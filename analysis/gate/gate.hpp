// Two groups of runs side by side, and whether the second is slower. docs/gate.md has the method.
#pragma once

#include "analysis/gate/digest.hpp"
#include "analysis/gate/run_test.hpp"

namespace hotseam::gate {

using Groups = Both<std::vector<Digest>>;

// The chance that the same program is called slower at all, and its parts for the three ways in which it can be.
constexpr double kFalseAlarmRate = 0.05;
constexpr double kRateForTotal = 0.01;
constexpr double kRateForActivities = 0.01;
constexpr double kRateForFunctions = 0.02;

// From the most to the least worth a look.
enum class Verdict : uint8_t {
  higher,
  lower,
  follows,  // beyond its margin, but only as far as everything else moved, as on a busier machine
  noise,
  small,  // it was not tested, and so does not widen the others' margins
};

struct Row {
  std::string name;
  Both<double> means{};
  double margin = 0;
  Verdict verdict = Verdict::small;

  double change() const { return means[1] - means[0]; }
};

struct Cause {
  Symptom symptom;
  SymptomInRun after;  // in the run that has most of it
  Both<double> means{};
};

struct Culprit {
  Row row;
  std::string line;  // that grew most; empty if it has none
  std::vector<Cause> causes;
};

struct Outcome {
  std::string event;
  std::string_view unit;
  bool is_per_second = false;
  bool is_paired = false;                // the runs took turns, so their totals are compared pair by pair
  Both<std::vector<std::string>> names;  // of the runs
  std::vector<Degradation> caveats;

  Row total;
  std::vector<Row> activities;
  std::vector<Row> functions;  // by verdict, and then by the size of the change

  double threshold = 0;    // these three are parts of the total before
  double slowdown = 0;     // that is beyond the noise; infinite if there was nothing before
  double catchable = 0;    // the least that these runs show 19 times in 20, even if it is spread over everything
  size_t runs_needed = 0;  // on each side, for that to be `wanted_catchable`
  std::vector<Culprit> culprits;

  bool is_regression() const { return slowdown > threshold; }
  double wanted_catchable() const { return std::max(2 * threshold, 0.01); }
  double part(double amount) const { return amount == 0 ? 0 : amount / total.means[0]; }
};

Result<Outcome> compare(const Groups& groups, double threshold);

// Why the row may have grown.
std::vector<Cause> find_causes(const Groups& groups, const Row& row);

// What value_of(digest) gives for each run.
template <class ValueOf>
Both<std::vector<double>> values_of(const Groups& groups, ValueOf value_of) {
  Both<std::vector<double>> values;
  for (size_t side = 0; side < 2; ++side) {
    for (const Digest& run : groups[side]) values[side].push_back(value_of(run));
  }
  return values;
}

}  // namespace hotseam::gate
