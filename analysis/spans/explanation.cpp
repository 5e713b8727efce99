#include "analysis/spans/explanation.hpp"

#include <algorithm>

#include "analysis/spans/culprits.hpp"
#include "base/text.hpp"

namespace hotseam::spans {
namespace {

// With fewer samples in the slow spans, nothing can be told.
constexpr uint64_t kFewestSamples = 5;
// A smaller cause is within the noise.
constexpr double kSmallestShare = 0.02;
// Samples that cover less of the slow spans' time leave the rest unknown.
constexpr double kLeastCoverage = 0.6;

// A kind, and for a wait the function and the line that are charged.
using CauseKey = std::tuple<Kind, uint32_t, uint32_t>;

struct Evidence {
  std::vector<uint32_t> slow;  // samples
  std::vector<uint32_t> typical;
};

struct NameEvidence {
  const Distribution* all = nullptr;
  std::map<CauseKey, Evidence> causes;
  double slow_ns = 0;  // these two by the samples
  double typical_ns = 0;
  double kept_slow_ns = 0;  // by the weights of the spans

  // How much of the slow spans' time the samples speak for.
  double coverage() const { return slow_ns < kLeastCoverage * kept_slow_ns ? slow_ns / kept_slow_ns : 1; }
};

class Explainer {
 public:
  Explainer(const Profile& profile, const deopt::Analysis& deopts)
      : profile_(profile), kinds_(profile, deopts), paths_(profile), culprits_(profile, deopts, kinds_, paths_) {}

  std::vector<Explanation> explain() && {
    std::vector<Explanation> all;
    for (Distribution& each : distributions_of(profile_)) {
      all.push_back({printable(profile_.labels.text(each.name)), std::move(each)});
    }
    for (const Explanation& each : all) evidence_[each.all.name].all = &each.all;
    std::map<recording::Word, Explanation*> by_name;
    for (Explanation& each : all) by_name[each.all.name] = &each;
    for (const recording::Span& span : profile_.spans) {
      if (!span.is_task && by_name.contains(span.name)) add_span(span, *by_name[span.name]);
    }
    for (uint32_t index = 0; index < profile_.samples.size(); ++index) add_sample(index);
    for (Explanation& each : all) {
      if (each.all.has_tail) add_causes(each, evidence_[each.all.name]);
    }
    std::ranges::stable_sort(all, std::greater(), [](const Explanation& each) {
      return std::pair(each.all.has_tail ? each.all.excess_share() * each.all.total_ns : 0, each.all.total_ns);
    });
    return all;
  }

 private:
  void add_span(const recording::Span& span, Explanation& explanation) {
    if (!span.has_ended) {
      ++explanation.open;
      explanation.longest_open_ns = std::max(explanation.longest_open_ns, span.duration_ns);
    } else if (latency_bucket(span.duration_ns) >= explanation.all.slow_start) {
      // What came before the recording has no samples.
      const uint64_t inside_ns = span.begin_ns >= 0 ? span.duration_ns : std::min(span.end_ns(), span.duration_ns);
      evidence_[span.name].kept_slow_ns += static_cast<double>(span.weight) * static_cast<double>(inside_ns);
    }
  }

  CauseKey key_of(uint32_t index) {
    const Kind kind = kinds_.of(index);
    const bool is_wait = kind == Kind::lock || kind == Kind::io || kind == Kind::sleep;
    const Line* line = is_wait ? paths_.charged_line(profile_.samples[index].stack) : nullptr;
    if (line == nullptr) return {kind, 0, 0};
    return {kind, profile_.frame_of(*line).function, profile_.frame_of(*line).line};
  }

  void add_sample(uint32_t index) {
    const Sample& sample = profile_.samples[index];
    if (sample.event != Event::spans) return;
    any_enclosing(profile_.spans, sample.span, [&](uint32_t number, bool is_own) {
      const recording::Span& span = profile_.spans[number];
      const auto found = evidence_.find(span.name);
      if (!is_own || !span.has_ended || found == evidence_.end() || !found->second.all->has_tail) return false;
      NameEvidence& evidence = found->second;
      const uint32_t bucket = latency_bucket(span.duration_ns);
      const bool is_slow = bucket >= evidence.all->slow_start;
      if (!is_slow && bucket >= evidence.all->typical_end) return false;
      Evidence& cause = evidence.causes[key_of(index)];
      (is_slow ? cause.slow : cause.typical).push_back(index);
      (is_slow ? evidence.slow_ns : evidence.typical_ns) += static_cast<double>(sample.amount);
      return false;
    });
  }

  // By stack: the time in a mean slow span, less that in a mean typical one. The samples give only the proportions.
  StackWeights excess_of(const Evidence& cause, const NameEvidence& whole) const {
    StackWeights weights;
    const auto add = [&](const std::vector<uint32_t>& samples, double mean_ns, double sampled_ns) {
      for (const uint32_t index : samples) {
        const Sample& sample = profile_.samples[index];
        if (sample.amount != 0) weights[sample.stack] += mean_ns * static_cast<double>(sample.amount) / sampled_ns;
      }
    };
    add(cause.slow, whole.all->slow_mean_ns * whole.coverage(), whole.slow_ns);
    add(cause.typical, -whole.all->typical_mean_ns, whole.typical_ns);
    return weights;
  }

  void add_causes(Explanation& explanation, const NameEvidence& whole) {
    std::map<CauseKey, double> excesses;
    double sum = whole.all->slow_mean_ns * (1 - whole.coverage());
    for (const auto& [key, cause] : whole.causes) {
      explanation.slow_samples += cause.slow.size();
      double& excess = excesses[key];
      for (const auto& [stack, weight] : excess_of(cause, whole)) excess += weight;
      sum += std::max(excess, 0.0);
    }
    double unknown = 1;
    for (const auto& [key, evidence] : whole.causes) {
      Cause cause{std::get<Kind>(key), sum > 0 ? excesses[key] / sum : 0};
      if (explanation.slow_samples < kFewestSamples || evidence.slow.size() < 2 || cause.share < kSmallestShare ||
          cause.kind == Kind::unknown) {
        continue;
      }
      unknown -= cause.share;
      cause.at = paths_.dominant(excess_of(evidence, whole));
      culprits_.find(cause, evidence.slow);
      explanation.causes.push_back(std::move(cause));
    }
    if (unknown >= kSmallestShare) explanation.causes.push_back({Kind::unknown, unknown});
    std::ranges::stable_sort(explanation.causes, std::greater(), &Cause::share);
  }

  const Profile& profile_;
  TimeKinds kinds_;
  CodePaths paths_;
  Culprits culprits_;
  std::map<recording::Word, NameEvidence> evidence_;
};

}  // namespace

std::vector<Explanation> explain(const Profile& profile, const deopt::Analysis& deopts) {
  if (profile.spans.empty() && profile.span_counts.empty()) return {};
  return Explainer(profile, deopts).explain();
}

}  // namespace hotseam::spans
