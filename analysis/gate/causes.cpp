// A symptom is the cause of a row's growth if it lies in that function, has clearly grown too, and is large enough.
#include <algorithm>

#include "analysis/gate/gate.hpp"

namespace hotseam::gate {
namespace {

using Kind = Symptom::Kind;

constexpr double kChanceOfFalseCause = 0.01;
constexpr size_t kMostCauses = 2;

bool bears_on(const Symptom& symptom, const SymptomInRun& seen, const std::string& row) {
  if (row == kGcRow) return symptom.kind == Kind::allocates;
  if (row == kJitRow) return symptom.kind == Kind::deoptimizes;
  return symptom.function == row || seen.related.contains(row);
}

double mean_of_kind(const std::vector<Digest>& runs, Kind kind) {
  double sum = 0;
  for (const Digest& run : runs) {
    for (const auto& [symptom, seen] : run.symptoms) sum += symptom.kind == kind ? seen.amount : 0;
  }
  return sum / static_cast<double>(runs.size());
}

bool is_large_enough(const Groups& groups, const Row& row, const Cause& cause) {
  const auto [before, after] = cause.means;
  const bool is_of_time = groups[0].front().unit == "ns";
  const bool explains_much = !is_of_time || after - before > row.change() / 4;
  switch (cause.symptom.kind) {
    case Kind::deoptimizes:
      return after - before >= deopt::kStormRepeats * cause.after.quantum && after > 2 * before;
    case Kind::allocates:
      return after - before > mean_of_kind(groups[0], Kind::allocates) / 10 && after > 1.25 * before;
    case Kind::waits_for_lock:
      return explains_much && after > 1.25 * before;
    case Kind::not_inlined:
      // Or the call may be new.
      if (std::ranges::none_of(groups[0],
                               [&](const Digest& run) { return run.inlined.contains(cause.symptom.callee); })) {
        return false;
      }
      [[fallthrough]];
    default:
      return explains_much && after > 4 * before;
  }
}

}  // namespace

std::vector<Cause> find_causes(const Groups& groups, const Row& row) {
  std::map<Symptom, const SymptomInRun*> candidates;
  for (const Digest& run : groups[1]) {
    for (const auto& [symptom, seen] : run.symptoms) {
      if (!bears_on(symptom, seen, row.name)) continue;
      const SymptomInRun*& most = candidates.try_emplace(symptom, &seen).first->second;
      if (seen.amount > most->amount) most = &seen;
    }
  }
  std::vector<Cause> causes;
  for (const auto& candidate : candidates) {
    const auto amount_in_run = [&](const Digest& run) {
      const auto seen = run.symptoms.find(candidate.first);
      return seen != run.symptoms.end() ? seen->second.amount : 0;
    };
    const RunTest test(values_of(groups, amount_in_run), candidate.second->quantum);
    const Cause cause{candidate.first, *candidate.second, {test.mean(0), test.mean(1)}};
    if (test.t() < t_quantile(kChanceOfFalseCause, test.freedom()) || !is_large_enough(groups, row, cause)) continue;
    // Of each kind, the largest will do.
    const auto alike =
        std::ranges::find(causes, cause.symptom.kind, [](const Cause& each) { return each.symptom.kind; });
    if (alike == causes.end()) {
      causes.push_back(cause);
    } else if (test.change() > alike->means[1] - alike->means[0]) {
      *alike = cause;
    }
  }
  // A method that keeps losing its code also runs interpreted, and then the first is the reason for the second.
  std::ranges::stable_sort(causes, {}, [](const Cause& cause) { return cause.symptom.kind != Kind::deoptimizes; });
  causes.resize(std::min(causes.size(), kMostCauses));
  return causes;
}

}  // namespace hotseam::gate
