// The part of the parser that reads spans.
#include "base/thread_states.hpp"
#include "recording/parser.hpp"

namespace hotseam::recording {
namespace {

// So that no sum or difference of a span's times overflows.
constexpr uint64_t kLongestSpanNs = uint64_t{1} << 60;
constexpr uint64_t kMostSpansAtOnce = uint64_t{1} << 40;

}  // namespace

void Parser::span() {
  const uint64_t id = in_.get();
  const uint64_t parent_id = in_.get();
  const Word name = word();
  const uint32_t thread = threads_.index_of(in_, in_.get());
  last_span_ns_ += in_.get_signed();
  Span span{name, 0, static_cast<int64_t>(last_span_ns_), at_most(kLongestSpanNs)};
  span.labels = label_sets_[at_most(label_sets_.size() - 1)];
  span.weight = at_most(kMostSpansAtOnce);
  const uint64_t flags = at_most(kSpanHasEnded | kSpanIsTask | kSpanIsShort);
  span.has_ended = (flags & kSpanHasEnded) != 0;
  span.is_task = (flags & kSpanIsTask) != 0;
  span.is_short = (flags & kSpanIsShort) != 0;
  if (id == 0 || last_span_ns_ + kLongestSpanNs > 2 * kLongestSpanNs) in_.fail();
  if (!in_.ok()) return;
  span.thread = known_threads_[thread].present_name;
  if (const std::optional<uint32_t> known = spans_.find(id)) {
    if (!out_.spans[*known].has_ended) out_.spans[*known] = span;
    return;
  }
  spans_.define(in_, id, out_.spans.size());
  out_.spans.push_back(span);
  parent_ids_.push_back(parent_id);
}

void Parser::in_span() {
  const uint32_t span = spans_.index_of(in_, in_.get());
  if (out_.samples.empty() || !in_.ok()) return in_.fail();
  out_.samples.set_last(&Sample::span, span);
}

void Parser::span_counts() {
  SpanCounts counts{word(), in_.get(), at_most(kLongestSpanNs)};
  uint32_t next = 0;
  for (uint64_t left = at_most(kLatencyBuckets); left > 0 && in_.ok(); --left) {
    next += at_most(kLatencyBuckets) + 1;
    if (next > kLatencyBuckets) return in_.fail();
    counts.buckets.push_back({next - 1, at_most(kMostSpansAtOnce) + 1});
  }
  out_.span_counts.push_back(std::move(counts));
}

// A span is written when it ends, and so after its children and its samples.
void Parser::link_spans() {
  std::vector<Span>& spans = out_.spans;
  if (spans.empty()) return;
  for (size_t i = 0; i < spans.size(); ++i) spans[i].parent = spans_.find(parent_ids_[i]).value_or(kNoSpan);
  const Word key = out_.labels.word(std::string(kSpanKey));
  out_.samples.change_each([&](Sample& sample) {
    Word name = 0;
    any_enclosing(spans, sample.span, [&](uint32_t index, bool is_own) {
      Span& span = spans[index];
      const int64_t age_ns = static_cast<int64_t>(std::min(sample.time_ns, kLongestSpanNs)) - span.begin_ns;
      if (is_own && !span.has_ended && age_ns > 0) span.duration_ns = std::max<uint64_t>(span.duration_ns, age_ns);
      if (name == 0 && !span.is_short) name = span.name;
      return false;
    });
    // A task may outlive its span, which is then not in the file.
    if (sample.span != kNoSpan && spans[sample.span].is_task && spans[sample.span].parent == kNoSpan) {
      name = spans[sample.span].name;
    }
    if (name != 0 && out_.labels.find(sample.labels, key) == nullptr) {
      sample.labels = out_.labels.with(sample.labels, {key, name});
    }
  });
}

}  // namespace hotseam::recording
