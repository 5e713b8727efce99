#include "agent/events/span/span_capture.hpp"

#include <cstring>

#include "agent/signal/gate.hpp"
#include "agent/signal/stack_sender.hpp"
#include "agent/support/private_heap.hpp"
#include "base/byte_reader.hpp"
#include "base/thread_id.hpp"
#include "base/units.hpp"

namespace hotseam::agent {
namespace {

// About so many spans are chosen between two calls of `relax_choice`.
constexpr uint32_t kChosenInPeriod = 128;
constexpr uint32_t kMostHalvings = 32;
// From getting a monitor to the first instruction, with a pause between.
constexpr uint64_t kLongestEntryNs = kSecond;

int cached_tid() {
  thread_local int tid = 0;
  return tid != 0 ? tid : tid = own_tid();
}

uint64_t key_of(const Caller& caller) {
  return span_key(caller.virtual_id != 0 ? 0 : cached_tid(), caller.virtual_id);
}

// Readers on other threads must see the new version before anything that is written after it.
void advance_version(ThreadSpans& spans, uint32_t step) {
  spans.version.store(spans.version.load(std::memory_order_relaxed) + step, std::memory_order_release);
  std::atomic_thread_fence(std::memory_order_release);
}

uint32_t depth_of(const ThreadSpans& spans) {
  return spans.depth.load(std::memory_order_relaxed);
}

bool is_open(const ThreadSpans& spans, uint16_t name) {
  for (uint32_t level = depth_of(spans); level != 0 && !spans.open[level - 1].is_task; --level) {
    if (spans.open[level - 1].name == name) return true;
  }
  return false;
}

}  // namespace

SpanCapture* SpanCapture::instance() {
  static SpanCapture* const capture = []() -> SpanCapture* {
    struct Tables {
      SpanTable spans;
      NameTables names;
    };
    auto* tables = static_cast<Tables*>(zeroed_pages(sizeof(Tables)));
    return tables != nullptr ? existing_ = new SpanCapture(tables->spans, tables->names) : nullptr;
  }();
  return capture;
}

void SpanCapture::start(Sampler& sampler) {
  names_.take_counts([](auto...) {});
  for (std::atomic<bool>& was_counted : names_.tables().was_counted) was_counted = false;
  auto& [not_opened, unnamed, labels_cut, labels_dropped, on_other_thread, dropped] = misses_;
  not_opened = unnamed = labels_cut = labels_dropped = on_other_thread = dropped = 0;
  sure_bits_ = chosen_ = 0;
  start_ns_ = monotonic_ns();
  sampler_ = &sampler;
  sampler.spans = &table_;
  is_on_ = true;
}

void SpanCapture::relax_choice() {
  if (chosen_.exchange(0) < kChosenInPeriod / 2 && sure_bits_ != 0) --sure_bits_;
}

// How many spans this one stands for, or 0 if it is not chosen.
uint64_t SpanCapture::draw_weight(const OpenSpan& span, uint64_t duration_ns) {
  const auto bits = static_cast<uint32_t>(std::bit_width(duration_ns));
  const uint32_t sure_bits = sure_bits_.load(std::memory_order_relaxed);
  const uint64_t weight = uint64_t{1} << std::min(sure_bits - std::min(sure_bits, bits), kMostHalvings);
  if ((mix(span.begin_ns, span.id) & (weight - 1)) != 0) return 0;
  if (++chosen_ % kChosenInPeriod == 0) sure_bits_ = std::min(std::max(sure_bits, bits) + 1, 63U);
  return weight;
}

// Null if there is no room.
ThreadSpans* SpanCapture::spans_of(const Caller& caller) {
  const uint64_t key = key_of(caller);
  if (ThreadSpans* known = table_.find(key)) [[likely]] {
    if (known->abandoned.load(std::memory_order_relaxed) != 0) pop_to(*known, known->visible_depth());
    return known;
  }
  ThreadSpans* spans = table_.claim(key);
  if (spans == nullptr) return nullptr;
  pop_to(*spans, 0);
  spans->tid.store(cached_tid(), std::memory_order_relaxed);
  const bool is_virtual = caller.virtual_id != 0;
  spans->java_thread.store(is_virtual ? 0 : own_java_thread(*sampler_), std::memory_order_relaxed);
  // The last one is deleted only now, since its thread may have ended with a span open.
  if (const unwind::Address last = spans->reference) caller.jni->DeleteWeakGlobalRef(reinterpret_cast<jweak>(last));
  jweak reference = is_virtual ? caller.jni->NewWeakGlobalRef(caller.thread) : nullptr;
  if (is_virtual && reference == nullptr) caller.jni->ExceptionClear();
  spans->reference.store(reinterpret_cast<unwind::Address>(reference), std::memory_order_release);
  return spans;
}

SpanCapture::Handle SpanCapture::push(ThreadSpans& spans, uint16_t name, uint64_t now_ns) {
  const uint32_t level = depth_of(spans);
  if (level == kMostOpenSpans) {
    ++misses_.not_opened;
    return 0;
  }
  spans.entered_ns = 0;
  const uint32_t slot = table_.slot_of(spans);
  const uint16_t labels_end = level == 0 ? 0 : spans.open[level - 1].labels_end;
  spans.open[level] = {++spans.serials * kMostSpanThreads + slot,
                       level == 0 ? 0 : spans.open[level - 1].id,
                       now_ns,
                       name,
                       labels_end,
                       labels_end,
                       false};
  spans.depth.store(level + 1, std::memory_order_release);
  return slot * kMostOpenSpans + level;
}

void SpanCapture::pop_to(ThreadSpans& spans, uint32_t depth) {
  spans.depth.store(depth, std::memory_order_release);
  spans.is_entering = false;
  spans.entered_ns = 0;
  advance_version(spans, 2);
  for (std::atomic<uint32_t>* levels : {&spans.sampled, &spans.abandoned}) {
    if (levels->load(std::memory_order_relaxed) >> depth != 0) *levels &= (1U << depth) - 1;
  }
}

[[gnu::noinline]] void SpanCapture::send(const ThreadSpans& spans, uint32_t level, const SpanMessage& message) {
  SpanSnapshot snapshot;
  spans.copy(level, level + 1, snapshot);
  Sampler& sampler = *sampler_;
  const Gate gate(sampler);
  if (!gate.is_open() || !is_on_) return;
  const Outbox::Outcome outcome =
      sampler.outbox.send(MessageType::span, {Outbox::head(message), Outbox::text(snapshot.view())});
  if (outcome != Outbox::Outcome::sent) ++misses_.dropped;
}

void SpanCapture::record(ThreadSpans& spans, uint32_t level, uint64_t now_ns) {
  const OpenSpan& span = spans.open[level];
  const uint64_t duration_ns = now_ns - span.begin_ns;
  const bool is_short = duration_ns + 1 < names_.tables().traced[span.name].load(std::memory_order_relaxed);
  if (!span.is_task) names_.count(span.name, table_.slot_of(spans), duration_ns);
  const uint64_t weight = span.is_task || is_short ? 0 : draw_weight(span, duration_ns);
  const bool is_sampled = (spans.sampled.load(std::memory_order_relaxed) >> level & 1) != 0;
  if (weight != 0 || is_sampled) send(spans, level, {duration_ns, weight, is_short && !span.is_task});
}

// Spans inside it that were left open end with it.
void SpanCapture::end_from(const Caller& caller, ThreadSpans& spans, uint32_t level, uint64_t now_ns) {
  for (uint32_t depth = depth_of(spans); depth > level; --depth) {
    // First, so that no later sample can find it without its being written.
    spans.depth.store(depth - 1, std::memory_order_release);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (is_on_.load(std::memory_order_relaxed)) record(spans, depth - 1, now_ns);
  }
  pop_to(spans, level);
  // There may be millions of virtual threads, and nothing tells when one ends.
  if (level == 0 && caller.virtual_id != 0) table_.release(spans.key);
}

// A token is twice the time, and 1 more if the call has a span of its own.
uint64_t SpanCapture::enter(const Caller& caller, uint16_t name) {
  if (names_.tables().traced[name].load(std::memory_order_acquire) == 0 || !is_on_) return 0;
  ThreadSpans* spans = spans_of(caller);
  const uint64_t now_ns = monotonic_ns();
  if (spans == nullptr) {
    ++misses_.not_opened;
    return now_ns * 2;
  }
  const uint32_t depth = depth_of(*spans);
  if (spans->entered_ns != 0 && now_ns - std::exchange(spans->entered_ns, 0) < kLongestEntryNs &&
      spans->open[depth].name == name) {
    spans->depth.store(depth + 1, std::memory_order_release);
    return spans->open[depth].begin_ns * 2 + 1;
  }
  return now_ns * 2 + (!is_open(*spans, name) && push(*spans, name, now_ns) != 0 ? 1 : 0);
}

void SpanCapture::begin_entry(const Caller& caller, uint16_t name) {
  ThreadSpans* spans = is_on_ ? spans_of(caller) : nullptr;
  if (spans != nullptr && !is_open(*spans, name)) spans->is_entering = push(*spans, name, monotonic_ns()) != 0;
}

// The span is set aside, since a call that began just before its method was changed never comes to `enter`.
void SpanCapture::end_entry(const Caller& caller) {
  ThreadSpans* spans = table_.find(key_of(caller));
  if (spans == nullptr || !std::exchange(spans->is_entering, false)) return;
  spans->depth.store(depth_of(*spans) - 1, std::memory_order_release);
  advance_version(*spans, 2);
  spans->entered_ns = monotonic_ns();
}

void SpanCapture::exit(const Caller& caller, uint16_t name, uint64_t token) {
  if (token == 0) return;
  const uint64_t now_ns = monotonic_ns();
  ThreadSpans* spans = table_.find(key_of(caller));
  for (uint32_t level = spans != nullptr && token % 2 != 0 ? depth_of(*spans) : 0; level != 0; --level) {
    const OpenSpan& span = spans->open[level - 1];
    if (span.name == name && span.begin_ns == token / 2) return end_from(caller, *spans, level - 1, now_ns);
  }
  if (token % 2 == 0 && is_on_ && token / 2 >= start_ns_) {
    names_.count(name, spans != nullptr ? table_.slot_of(*spans) : 0, now_ns - token / 2);
  }
}

SpanCapture::Handle SpanCapture::begin(const Caller& caller, uint16_t name) {
  if (!is_on_) return 0;
  if (name == SpanNames::kTooMany) ++misses_.unnamed;
  ThreadSpans* spans = spans_of(caller);
  if (spans == nullptr) ++misses_.not_opened;
  return spans != nullptr ? push(*spans, name, monotonic_ns()) : 0;
}

// Null unless that span is open on the calling thread.
ThreadSpans* SpanCapture::own_spans(const Caller& caller, Handle handle) {
  ThreadSpans& spans = table_.at(handle / kMostOpenSpans);
  if (handle % kMostOpenSpans >= depth_of(spans)) return nullptr;
  if (spans.key.load(std::memory_order_relaxed) == key_of(caller)) return &spans;
  ++misses_.on_other_thread;
  return nullptr;
}

void SpanCapture::end(const Caller& caller, Handle handle) {
  const uint32_t level = handle % kMostOpenSpans;
  if (ThreadSpans* spans = own_spans(caller, handle)) return end_from(caller, *spans, level, monotonic_ns());
  // Or its own thread would have its labels for ever.
  ThreadSpans& other = table_.at(handle / kMostOpenSpans);
  if (level < depth_of(other)) other.abandoned |= 1U << level;
}

void SpanCapture::label(const Caller& caller, Handle handle, uint16_t key, std::string_view value) {
  ThreadSpans* spans = own_spans(caller, handle);
  if (spans == nullptr) return;
  if (key == SpanNames::kTooMany) ++misses_.unnamed;
  const uint32_t depth = depth_of(*spans);
  OpenSpan& span = spans->open[handle % kMostOpenSpans];
  char* const bytes = spans->labels.data();
  const size_t used = spans->open[depth - 1].labels_end;

  // The new one takes the place of one with the same key in this span, or else follows this span's others.
  size_t place = span.labels_end;
  size_t old_size = 0;
  size_t others = 0;
  for (ByteReader in({bytes, used}); in.remaining() != 0;) {
    const size_t at = used - in.remaining();
    const auto head = in.fixed<LabelHead>();
    in.bytes(head.size);
    if (head.key == key && at >= span.labels_begin && at < span.labels_end) {
      place = at;
      old_size = sizeof head + head.size;
    } else {
      ++others;
    }
  }
  size_t size = sizeof(LabelHead) + value.size();
  if (others >= kMostLabels || used - old_size + size > kMostLabelBytes) {
    ++misses_.labels_dropped;
    size = 0;  // the old value would be wrong
  }

  const bool moves_others = place != used;
  if (moves_others) advance_version(*spans, 1);
  std::memmove(bytes + place + size, bytes + place + old_size, used - place - old_size);
  if (size != 0) {
    const LabelHead head{key, static_cast<uint16_t>(value.size())};
    std::memcpy(bytes + place, &head, sizeof head);
    value.copy(bytes + place + sizeof head, value.size());
  }
  std::atomic_thread_fence(std::memory_order_release);
  for (OpenSpan* each = &span; each != spans->open.data() + depth; ++each) {
    if (each != &span) each->labels_begin += size - old_size;
    each->labels_end += size - old_size;
  }
  if (moves_others) advance_version(*spans, 1);
}

bool SpanCapture::describe(Handle handle, SpanSnapshot& snapshot) const {
  const ThreadSpans& spans = table_.at(handle / kMostOpenSpans);
  const uint32_t depth = handle % kMostOpenSpans + 1;
  return depth <= spans.visible_depth() && SpanTable::read(spans, depth, snapshot);
}

SpanCapture::Handle SpanCapture::begin_task(const Caller& caller, std::string_view description) {
  ByteReader in(description);
  in.bytes((in.fixed<SpanSnapshot::Head>().depth - 1) * sizeof(OpenSpan));
  const auto origin = in.fixed<OpenSpan>();
  ThreadSpans* spans = is_on_ && in.ok() ? spans_of(caller) : nullptr;
  if (spans == nullptr) return 0;
  const uint32_t level = depth_of(*spans);
  // A task that its span's own thread runs is part of that span already.
  if (level != 0 && spans->open[level - 1].id == origin.id) return 0;

  advance_version(*spans, 1);
  const Handle handle = push(*spans, origin.name, monotonic_ns());
  if (handle != 0) {
    OpenSpan& task = spans->open[level];
    task.parent = origin.id;
    task.is_task = true;
    const std::string_view labels = in.bytes(in.remaining());
    const bool fits = task.labels_begin + labels.size() <= kMostLabelBytes;
    if (fits) task.labels_end += labels.copy(spans->labels.data() + task.labels_begin, labels.size());
    if (!fits) ++misses_.labels_dropped;
  }
  advance_version(*spans, 1);
  return handle;
}

}  // namespace hotseam::agent
