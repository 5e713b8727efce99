#include "analysis/gate/gate.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace hotseam::gate {
namespace {

// A row is tested if its mean over all runs is at least this part of the total's.
constexpr double kSmallestTestedPart = 0.002;
constexpr size_t kMostCulprits = 3;
constexpr size_t kMostRuns = 1000;
// With fewer, the degrees of freedom that pairing costs outweigh what it gains.
constexpr size_t kFewestPairs = 5;

double amount_in(const Amounts& amounts, const std::string& name) {
  const auto found = amounts.find(name);
  return found != amounts.end() ? found->second : 0;
}

// The totals in the order of their runs. Empty unless each two runs in a row were one of each side.
std::optional<Both<std::vector<double>>> totals_in_turns(const Groups& groups) {
  std::map<int64_t, std::pair<size_t, double>> by_start;
  for (size_t side = 0; side < 2; ++side) {
    for (const Digest& run : groups[side]) by_start[run.summary.run.start_unix_ns] = {side, run.total};
  }
  Both<std::vector<double>> totals;
  for (const auto& [start, run] : by_start) {
    if (totals[run.first].size() > totals[1 - run.first].size()) return std::nullopt;
    totals[run.first].push_back(run.second);
  }
  const size_t pairs = groups[0].size();
  const bool has_all = totals[0].size() == pairs && totals[1].size() == pairs && groups[1].size() == pairs;
  return has_all && pairs >= kFewestPairs ? std::optional(totals) : std::nullopt;
}

class Judge {
 public:
  explicit Judge(const Groups& groups) : groups_(groups) {
    for (const std::vector<Digest>& side : groups) {
      for (const Digest& run : side) quantum_ = std::max(quantum_, run.quantum);
    }
    if (quantum_ == 0) quantum_ = 1;
  }

  RunTest total() const {
    return {values_of(groups_, [](const Digest& run) { return run.total; }), quantum_};
  }

  double quantum() const { return quantum_; }

  std::vector<Row> rows(Amounts Digest::*table, double rate) const {
    std::set<std::string> names;
    for (const std::vector<Digest>& side : groups_) {
      for (const Digest& run : side) {
        for (const auto& [name, amount] : run.*table) names.insert(name);
      }
    }
    const RunTest all = total();
    std::vector<Row> rows;
    std::vector<RunTest> tests;
    for (const std::string& name : names) {
      const RunTest& test = tests.emplace_back(
          values_of(groups_, [&](const Digest& run) { return amount_in(run.*table, name); }), quantum_);
      const bool is_tested = test.mean(0) + test.mean(1) >= kSmallestTestedPart * (all.mean(0) + all.mean(1));
      rows.push_back({name, {test.mean(0), test.mean(1)}, 0, is_tested ? Verdict::noise : Verdict::small});
    }
    const auto tested = static_cast<double>(std::ranges::count(rows, Verdict::noise, &Row::verdict));
    const double critical = t_quantile(rate / std::max(tested, 1.0), all.freedom());
    for (size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].verdict == Verdict::small) continue;
      rows[i] = judged(rows[i].name, tests[i], critical);
      if (rows[i].verdict != Verdict::noise && !share_agrees(table, rows[i])) rows[i].verdict = Verdict::follows;
    }
    std::ranges::stable_sort(rows, {}, [](const Row& row) {
      return std::pair(std::min(row.verdict, Verdict::noise), -std::abs(row.change()));
    });
    return rows;
  }

  static Row judged(std::string name, const RunTest& test, double critical) {
    const Verdict verdict = test.t() > critical    ? Verdict::higher
                            : test.t() < -critical ? Verdict::lower
                                                   : Verdict::noise;
    return {std::move(name), {test.mean(0), test.mean(1)}, test.rise_at(critical), verdict};
  }

 private:
  bool share_agrees(Amounts Digest::*table, const Row& row) const {
    const RunTest all = total();
    const RunTest shares(
        values_of(groups_,
                  [&](const Digest& run) { return run.total == 0 ? 0 : amount_in(run.*table, row.name) / run.total; }),
        quantum_ / std::max(all.mean(0), all.mean(1)));
    return shares.t() * (row.change() > 0 ? 1 : -1) > t_quantile(kFalseAlarmRate, shares.freedom());
  }

  const Groups& groups_;
  double quantum_ = 0;
};

// Work that has only moved, as to a function with a new name, is no slowdown.
double net_change(const std::vector<Row>& rows) {
  double net = 0;
  for (const Row& row : rows) net += row.verdict <= Verdict::lower ? row.change() : 0;
  return net;
}

std::string line_that_grew_most(const Groups& groups, const std::string& function) {
  Amounts changes;
  for (size_t side = 0; side < 2; ++side) {
    for (const Digest& run : groups[side]) {
      const auto lines = run.lines.find(function);
      for (const auto& [line, amount] : lines != run.lines.end() ? lines->second : Amounts{}) {
        changes[line] += (side == 0 ? -amount : amount) / static_cast<double>(groups[side].size());
      }
    }
  }
  const auto most = std::ranges::max_element(changes, {}, [](const auto& each) { return each.second; });
  return most != changes.end() ? most->first : "";
}

// A function that is most of the program hardly changes its share, so one with much of the slowdown counts too.
std::vector<Culprit> find_culprits(const Groups& groups, const Outcome& outcome, double slowdown) {
  std::vector<Row> rows = outcome.functions;
  std::erase_if(rows, [&](const Row& row) {
    const bool is_most = row.means[0] > outcome.total.means[0] / 2 && row.name != kJitRow;
    const bool stands_out = row.verdict == Verdict::higher || (is_most && row.change() > slowdown / 2);
    return !stands_out || row.change() < slowdown / 10;
  });
  std::ranges::stable_sort(rows, std::greater(), &Row::change);
  rows.resize(std::min(rows.size(), kMostCulprits));
  std::vector<Culprit> culprits;
  culprits.reserve(rows.size());
  for (const Row& row : rows)
    culprits.push_back({row, line_that_grew_most(groups, row.name), find_causes(groups, row)});
  return culprits;
}

void add_power(Outcome& outcome, const RunTest& total) {
  // It must pass both the margin and the threshold, though chance takes something off it.
  const auto catchable = [&](size_t freedom, auto rise_at) {
    const double margin = outcome.part(rise_at(t_quantile(kRateForTotal, freedom)));
    return std::max(margin, outcome.threshold) + outcome.part(rise_at(t_quantile(kFalseAlarmRate, freedom)));
  };
  outcome.catchable = catchable(total.freedom(), [&](double t) { return total.rise_at(t); });
  size_t& runs = outcome.runs_needed = 2;
  while (runs < kMostRuns && catchable(total.freedom(runs), [&](double t) { return total.rise_at(t, runs); }) >
                                 outcome.wanted_catchable()) {
    ++runs;
  }
}

Status describe_runs(const Groups& groups, Outcome& outcome) {
  const Digest& first = groups[0].front();
  std::set<std::string> jvms;
  std::set<Degradation::Identity> told;
  for (size_t side = 0; side < 2; ++side) {
    std::set<std::pair<std::string, recording::SourceId>> seen;
    for (const Digest& run : groups[side]) {
      if (run.unit != first.unit) {
        return Error{quote(first.name) + " and " + quote(run.name) +
                     " count different things; give only recordings or only collapsed stacks"};
      }
      const RunInfo& info = run.summary.run;
      if (!seen.insert({info.has_times() ? "" : run.name, {info.pid, info.start_unix_ns}}).second) {
        outcome.caveats.push_back({"run-given-twice", {quote(run.name)}});
      }
      outcome.names[side].push_back(run.name);
      jvms.insert(info.jvm);
      std::ranges::copy_if(run.summary.caveats, std::back_inserter(outcome.caveats), [&](const Degradation& caveat) {
        return told.insert({caveat.code, {}, {}}).second;
      });
    }
  }
  if (jvms.size() > 1) outcome.caveats.push_back({"jvms-differ"});
  outcome.unit = first.unit;
  if (first.summary.run.has_times()) outcome.event = first.summary.run.events.name_of(first.summary.measure.event);
  return kOk;
}

}  // namespace

Result<Outcome> compare(const Groups& groups, double threshold) {
  Outcome outcome{.threshold = threshold};
  if (const Status described = describe_runs(groups, outcome); !described) return described.error();
  const Judge judge(groups);
  const auto in_turns = totals_in_turns(groups);
  outcome.is_paired = in_turns.has_value();
  const RunTest total = in_turns ? RunTest::paired(*in_turns, judge.quantum()) : judge.total();
  outcome.total = Judge::judged("all", total, t_quantile(kRateForTotal, total.freedom()));
  outcome.activities = judge.rows(&Digest::activities, kRateForActivities);
  outcome.functions = judge.rows(&Digest::functions, kRateForFunctions);
  const double by_total = outcome.total.verdict == Verdict::higher ? outcome.total.change() : 0;
  const double by_rows = std::max({0.0, net_change(outcome.activities), net_change(outcome.functions)});
  // What got faster may be spread too thinly for any row to show it.
  const double slowdown = std::max(by_total, std::min(by_rows, outcome.total.change() + outcome.total.margin));
  outcome.slowdown = outcome.part(slowdown);
  if (outcome.is_regression()) outcome.culprits = find_culprits(groups, outcome, slowdown);
  add_power(outcome, total);
  return outcome;
}

}  // namespace hotseam::gate
