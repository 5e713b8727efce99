#include "recording/narrow_spans.hpp"

#include <algorithm>

#include "base/figures.hpp"
#include "base/text.hpp"

namespace hotseam::recording {
namespace {

bool is_name_asked_for(const RunData& data, Word word, const ViewOptions& view) {
  const std::string name = printable(data.labels.text(word));
  // Such as Shop.checkout of com.acme.Shop.checkout.
  const size_t last_dot = name.rfind('.');
  const size_t package_end =
      last_dot == std::string::npos || last_dot == 0 ? std::string::npos : name.rfind('.', last_dot - 1);
  return view.span_patterns.empty() || std::ranges::any_of(view.span_patterns, [&](const std::string& pattern) {
           return matches_pattern(pattern, name) || matches_pattern(pattern, name.substr(package_end + 1));
         });
}

void estimate_counts(RunData& data) {
  if (data.span_counts.empty()) return;
  data.span_counts.clear();
  for (const Span& span : data.spans) {
    if (span.weight == 0) continue;
    data.span_counts.push_back(
        {span.name, span.end_ns(), span.duration_ns, {{latency_bucket(span.duration_ns), span.weight}}});
  }
  data.degradations.push_back({"span-counts-estimated"});
}

void narrow_counts(RunData& data, const ViewOptions& view) {
  for (SpanCounts& counts : data.span_counts) {
    const bool stays =
        counts.time_ns >= view.from_ns && counts.time_ns < view.to_ns && is_name_asked_for(data, counts.name, view);
    std::erase_if(counts.buckets,
                  [&](const BucketCount& each) { return !stays || bucket_middle_ns(each.bucket) < view.latency_ns; });
    counts.time_ns -= view.from_ns;
  }
  std::erase_if(data.span_counts, [](const SpanCounts& counts) { return counts.buckets.empty(); });
}

}  // namespace

std::vector<bool> spans_asked_for(const RunData& data, const ViewOptions& view) {
  std::map<Word, bool> by_name;
  const auto is_asked_for = [&](uint32_t index, bool /*is_own*/) {
    const Span& span = data.spans[index];
    const auto [known, is_new] = by_name.try_emplace(span.name);
    if (is_new) known->second = is_name_asked_for(data, span.name, view);
    return known->second && !span.is_short && span.duration_ns >= view.latency_ns;
  };
  std::vector<bool> asked(data.spans.size());
  for (uint32_t index = 0; index < asked.size(); ++index) {
    // A task that outlived its span has only that one's name.
    const bool is_orphan = data.spans[index].is_task && data.spans[index].parent == kNoSpan && view.latency_ns == 0;
    asked[index] = is_orphan ? is_asked_for(index, true) : any_enclosing(data.spans, index, is_asked_for);
  }
  return asked;
}

void narrow_spans(RunData& data, const ViewOptions& view, const std::function<bool(uint32_t span)>& keeps) {
  std::vector<Span>& spans = data.spans;
  std::vector<bool> stays(spans.size());
  const auto keep_with_parents = [&](uint32_t index) {
    for (; index != kNoSpan && !stays[index]; index = spans[index].parent) stays[index] = true;
  };
  for (const Sample& sample : data.samples) keep_with_parents(sample.span);
  for (uint32_t index = 0; index < spans.size(); ++index) {
    Span& span = spans[index];
    if (span.end_ns() < view.from_ns || span.end_ns() >= view.to_ns || !keeps(index)) span.weight = 0;
    if (span.weight != 0) keep_with_parents(index);
  }

  std::vector<uint32_t> places(spans.size(), kNoSpan);
  uint32_t kept = 0;
  for (uint32_t index = 0; index < places.size(); ++index) {
    if (stays[index]) spans[places[index] = kept++] = spans[index];
  }
  spans.resize(kept);
  const auto place_of = [&](uint32_t index) { return index == kNoSpan ? kNoSpan : places[index]; };
  data.samples.change_each([&](Sample& sample) { sample.span = place_of(sample.span); });
  for (Span& span : spans) span.parent = place_of(span.parent);

  if (!view.thread_patterns.empty() || !view.label_patterns.empty()) estimate_counts(data);
  narrow_counts(data, view);
  for (Span& span : spans) span.begin_ns = static_cast<int64_t>(static_cast<uint64_t>(span.begin_ns) - view.from_ns);
}

std::string list_span_names(const RunData& data) {
  std::map<std::string, uint64_t> by_name;
  for (const Span& span : data.spans) ++by_name[data.labels.text(span.name)];
  return by_name.empty() ? "none" : list_largest(by_name, 10);
}

}  // namespace hotseam::recording
