// Two profiles side by side: what `hotseam diff` shows in any of its forms.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/summary.hpp"
#include "options/options.hpp"
#include "profile/profile.hpp"
#include "profile/view.hpp"

namespace hotseam::diff {

// A's, and then B's.
template <class T>
using Both = std::array<T, 2>;
constexpr Both<std::string_view> kSideNames{"A", "B"};

enum class Basis : uint8_t { share, absolute, per_second };
constexpr std::array kBases{Basis::share, Basis::absolute, Basis::per_second};

template <class T>
struct ByBasis {
  std::array<T, kBases.size()> values{};

  T& operator[](Basis basis) { return values[static_cast<size_t>(basis)]; }
  const T& operator[](Basis basis) const { return values[static_cast<size_t>(basis)]; }
};

// The chance that sampling and bursts alone have any row or frame called higher or lower.
constexpr double kFalseAlarmRate = 0.05;
// A row with fewer on both sides together is not tested, and so does not widen the others' margins.
constexpr uint64_t kFewestSamples = 8;

// From the most to the least worth a look.
enum class Verdict : uint8_t {
  changed,     // in these two runs; another pair may differ as much for no reason in the code
  share_only,  // its share changed, and its amount stayed or went the other way
  follows,     // its share changed, by the same factor as most others'
  unsure,      // beyond sampling noise, but within the unevenness of the runs
  untested,    // the counts are not counts of samples
  noise,
  few,
};

struct Judgement {
  float margin = 0;  // of the values; 0 unless it was tested
  Verdict verdict = Verdict::few;
};

struct Change {
  Both<double> amounts{};  // in the comparison's unit
  Both<uint64_t> samples{};
  ByBasis<Judgement> judgements;
};

struct Row {
  std::string name;
  Change change;
};

struct Table {
  std::string_view id;
  bool is_ranked = true;  // by verdict and size; otherwise the rows are few and have an order of their own
  std::vector<Row> rows;
};

// The stacks of both sides in one tree.
struct Graph {
  View view;  // with a frame for each label, and no samples; the stacks are as the view arranges them
  std::vector<std::string> labels;  // by frame, and sorted
  std::vector<Change> changes;      // by node, of all the stacks that pass through it
  std::vector<Both<double>> self;   // by node, the amounts of those that end there
};

struct Comparison {
  struct Side {
    std::string name;
    Summary summary;
    double amount = 0;
    uint64_t samples = 0;
    ByBasis<double> scales;       // each makes a value of an amount; 0 if the side cannot be put on that basis
    double amount_per_count = 1;  // of its collapsed stacks
    double step = 1;              // every amount is a multiple of it
  };

  ViewOptions options;
  std::string event;  // empty if neither side says
  Basis basis = Basis::share;
  std::string_view unit;  // of the amounts: "ns", "bytes", "events", or empty if they are only counts
  Both<Side> sides;
  bool is_tested = true;
  bool has_times = true;
  double common_factor = 1;          // by which most shares changed
  std::vector<Degradation> caveats;  // of the comparison; each side's own are in its summary
  std::vector<Table> tables;
  Graph graph;

  bool allows(Basis other) const { return sides[0].scales[other] != 0 && sides[1].scales[other] != 0; }
  // The share of the whole is always the same.
  bool shows(const Table& table) const { return basis != Basis::share || table.id != "total"; }

  double scale(size_t side) const { return sides[side].scales[basis]; }
  const Judgement& judgement(const Change& change) const { return change.judgements[basis]; }
  // What is compared: a share, an amount or an amount in a second.
  double value(const Change& change, size_t side) const { return change.amounts[side] * scale(side); }
  double difference(const Change& change) const { return value(change, 1) - value(change, 0); }
};

struct Input {
  std::string name;
  Profile profile;  // with its symbols, and narrowed
};

struct Settings {
  ViewOptions options;
  Basis basis = Basis::share;
  uint64_t sample_weight = 0;     // the count that one sample has in a collapsed file; 0: guess it
  std::vector<std::string> sums;  // each is the ids of GC phases joined by +
  bool wants_graph = true;
  bool is_picture = false;
};

// Both recordings have the view's event. Fails where the result would mislead.
Result<Comparison> compare(Both<Input> inputs, const Settings& settings);

}  // namespace hotseam::diff
