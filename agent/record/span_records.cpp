#include "agent/record/span_records.hpp"

#include "agent/signal/sampler.hpp"
#include "base/thread_states.hpp"

namespace hotseam::agent {
namespace {

std::string_view span_name(uint16_t number) {
  return g_sampler.load()->spans.load()->names[number % kMostSpanNames];
}

bool is_own_key(std::string_view key) {
  constexpr auto kOthers =
      std::to_array<std::string_view>({"", "virtual_thread", "compiling", "pid", kSpanKey, kThroughKey, kDeadlockKey});
  return std::ranges::count(kOthers, key) != 0 ||
         std::ranges::any_of(kEventKinds, [&](const EventKind& kind) { return kind.leaf.key == key; });
}

}  // namespace

std::string_view SpanRecords::key_of(uint16_t name) {
  const auto [known, is_new] = keys_.try_emplace(name, span_name(name));
  if (is_new && is_own_key(known->second)) known->second.insert(0, "user.");
  return known->second;
}

void SpanRecords::add_labels(std::string_view bytes, LabelTexts& labels) {
  for (ByteReader in(bytes); in.remaining() != 0;) {
    const auto head = in.fixed<LabelHead>();
    const std::string_view key = key_of(head.key);
    std::erase_if(labels, [&](const recording::Writer::LabelText& label) { return label.key == key; });
    if (const std::string_view value = in.bytes(head.size); !value.empty()) labels.push_back({key, value});
  }
}

recording::Writer::SpanInfo SpanRecords::info_of(const OpenSpan& span, uint32_t tid, const LabelTexts& labels) {
  if (!files_) files_ = std::make_unique<LossyCache<uint64_t, 4096>>();
  files_->put(span.id, writer_.file_number());
  return {.id = span.id,
          .name = span_name(span.name),
          .thread = threads_.number_of(tid),
          .begin_ns = static_cast<int64_t>(span.begin_ns - start_ns_),
          .labels = writer_.label_set(labels),
          .parent = span.parent,
          .flags = span.is_task ? recording::kSpanIsTask : 0};
}

uint64_t SpanRecords::define(std::string_view snapshot, uint64_t time_ns, LabelTexts& labels) {
  ByteReader in(snapshot);
  const auto [tid, depth] = in.fixed<SpanSnapshot::Head>();
  ByteReader spans(in.bytes(depth * sizeof(OpenSpan)));
  LabelTexts own;
  OpenSpan span{};
  for (uint32_t level = 0; level < depth; ++level) {
    span = spans.fixed<OpenSpan>();
    const size_t size = level + 1 == depth ? in.remaining() : span.labels_end - span.labels_begin;
    add_labels(in.bytes(size), own);
    if (files_ && files_->find(span.id) == writer_.file_number()) continue;
    recording::Writer::SpanInfo info = info_of(span, tid, own);
    info.duration_ns = time_ns - std::min(time_ns, span.begin_ns);
    writer_.span(info);
  }
  labels.insert(labels.end(), own.begin(), own.end());
  return span.id;
}

void SpanRecords::write_ended(ByteReader& in) {
  const auto ended = in.fixed<SpanMessage>();
  const auto head = in.fixed<SpanSnapshot::Head>();
  const auto span = in.fixed<OpenSpan>();
  LabelTexts labels;
  add_labels(in.bytes(in.remaining()), labels);
  recording::Writer::SpanInfo info = info_of(span, head.tid, labels);
  info.duration_ns = ended.duration_ns;
  info.weight = ended.weight;
  info.flags |= recording::kSpanHasEnded | (ended.is_short ? recording::kSpanIsShort : 0);
  writer_.span(info);
}

void SpanRecords::write_counts(ByteReader& in) {
  const auto counts = in.fixed<SpanCountsMessage>();
  const std::string_view bytes = in.bytes(in.remaining());
  const std::span buckets(reinterpret_cast<const recording::BucketCount*>(bytes.data()),
                          bytes.size() / sizeof(recording::BucketCount));
  writer_.span_counts(span_name(counts.name), counts.time_ns - std::min(counts.time_ns, start_ns_), counts.longest_ns,
                      buckets);
}

}  // namespace hotseam::agent
