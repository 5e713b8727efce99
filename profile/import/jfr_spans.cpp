#include "profile/import/jfr_spans.hpp"

#include <algorithm>

#include "base/thread_states.hpp"

namespace hotseam::input {
namespace {

using recording::kNoSpan;
using recording::Span;

void count_spans(recording::RunData& data) {
  // By name and second, so that a window of time has its own percentiles.
  std::map<std::pair<uint64_t, recording::Word>, std::vector<uint64_t>> durations;
  for (const Span& span : data.spans) durations[{span.end_ns() / kSecond, span.name}].push_back(span.duration_ns);
  for (auto& [key, all] : durations) {
    std::ranges::sort(all);
    recording::SpanCounts counts{key.second, std::min(key.first * kSecond + kSecond / 2, data.run.duration_ns),
                                 all.back()};
    for (const uint64_t duration_ns : all) {
      const uint32_t bucket = latency_bucket(duration_ns);
      if (counts.buckets.empty() || counts.buckets.back().bucket != bucket) counts.buckets.push_back({bucket});
      ++counts.buckets.back().count;
    }
    data.span_counts.push_back(std::move(counts));
  }
}

}  // namespace

void link_spans(recording::RunData& data) {
  std::vector<Span>& spans = data.spans;
  count_spans(data);
  // A virtual thread is a label.
  const auto place = [](const Span& span) { return std::tuple(span.thread, span.labels, span.begin_ns); };
  std::ranges::sort(spans, {}, [&](const Span& span) { return std::pair(place(span), ~span.duration_ns); });
  // The innermost of those before `end` that is still open at that time.
  const auto open_at = [&](size_t end, uint32_t thread, uint32_t labels, uint64_t time_ns) {
    if (end == 0 || spans[end - 1].thread != thread || spans[end - 1].labels != labels) return kNoSpan;
    auto span = static_cast<uint32_t>(end - 1);
    while (span != kNoSpan && spans[span].end_ns() < time_ns) span = spans[span].parent;
    return span;
  };
  for (size_t i = 0; i < spans.size(); ++i)
    spans[i].parent = open_at(i, spans[i].thread, spans[i].labels, spans[i].end_ns());
  const recording::Word key = data.labels.word(std::string(kSpanKey));
  data.samples.change_each([&](recording::Sample& sample) {
    const recording::Label* mounted = data.labels.find(sample.labels, recording::Labels::kVirtualThread);
    const uint32_t labels = mounted != nullptr ? data.labels.with(0, recording::Label(*mounted)) : 0;
    const std::tuple here(sample.thread, labels, static_cast<int64_t>(sample.time_ns));
    const auto after = std::ranges::upper_bound(spans, here, {}, place);
    sample.span = open_at(after - spans.begin(), sample.thread, labels, sample.time_ns);
    if (sample.span != kNoSpan) sample.labels = data.labels.with(sample.labels, {key, spans[sample.span].name});
  });
}

}  // namespace hotseam::input
