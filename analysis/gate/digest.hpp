// All that a comparison of groups needs of one run, so that only one profile is in memory at a time.
#pragma once

#include <map>
#include <set>

#include "analysis/diff/comparison.hpp"
#include "analysis/jit/analysis.hpp"

namespace hotseam::gate {

using Amounts = std::map<std::string, double>;

// The rows that stand for the collector and the compilers among the functions.
constexpr std::string_view kGcRow = "[GC]";
constexpr std::string_view kJitRow = "[JIT]";

// Something that can make a function slower.
struct Symptom {
  enum class Kind : uint8_t { megamorphic, not_inlined, uncompiled, deoptimizes, allocates, waits_for_lock };

  Kind kind = Kind::megamorphic;
  std::string function;
  std::string callee;  // of a call

  auto operator<=>(const Symptom&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm on <=>
};

struct SymptomInRun {
  // In the run's unit for a call or an uncompiled method, and else in deoptimizations, bytes or nanoseconds.
  double amount = 0;
  double quantum = 1;
  // These three are of its largest part.
  double largest = 0;
  deopt::Place at;
  std::string subject;  // a deoptimization's reason, or the class of an object or a lock
  std::optional<jit::Call> call;
  JitNote note;
  std::set<std::string> related;  // other functions whose time it adds to
};

struct Digest {
  std::string name;
  Summary summary;
  std::string_view unit;  // as in diff::Comparison
  double total = 0;
  double quantum = 0;  // what a typical sample adds
  Amounts activities;
  Amounts functions;                     // with all that is charged to them
  std::map<std::string, Amounts> lines;  // by function, and then by "Shop.java:31"
  std::map<Symptom, SymptomInRun> symptoms;
  std::set<std::string> inlined;  // the functions that were seen so
};

// With the basis per_second, every amount is for a second.
Result<Digest> digest_of(const diff::Input& input, const diff::Settings& settings);

}  // namespace hotseam::gate
