// Begins, labels and ends spans, on the application's threads. Every span is counted. It is also written if a sample
// fell in it, or by a chance that grows with its duration, so the file's size does not follow the rate of calls.
#pragma once

#include <jni.h>

#include "agent/events/span/span_names.hpp"
#include "agent/signal/sampler.hpp"

namespace hotseam::agent {

// The Java thread that calls.
struct Caller {
  JNIEnv* jni;
  jobject thread;       // needed only where a span begins
  uint64_t virtual_id;  // 0 for a platform thread
};

// There is one, and it is never freed: spans may stay open from one run to the next.
class SpanCapture {
 public:
  // Names an open span by its thread's slot and its level. 0 is none.
  using Handle = uint32_t;
  static constexpr size_t kMostLabels = 48;
  static constexpr size_t kLongestValue = 200;  // in characters, as in java/hotseam/api/Span.java

  struct Misses {
    std::atomic<uint64_t> not_opened, unnamed, labels_cut, labels_dropped, on_other_thread, dropped;
  };

  // Null if there is no memory.
  static SpanCapture* instance();
  // Null until `instance` has been called.
  static SpanCapture* existing() { return existing_; }

  SpanTable& table() const { return table_; }
  SpanNames& names() { return names_; }
  Misses& misses() { return misses_; }

  void start(Sampler& sampler);
  void stop() { is_on_ = false; }
  // Twice a second or so.
  void relax_choice();

  // For traced methods. Of a recursion, every call is counted and the outermost has the samples.
  uint64_t enter(const Caller& caller, uint16_t name);
  void exit(const Caller& caller, uint16_t name, uint64_t token);
  // Around the wait for a synchronized method's monitor. The `enter` that follows goes on with that span.
  void begin_entry(const Caller& caller, uint16_t name);
  void end_entry(const Caller& caller);

  // For the Java API.
  Handle begin(const Caller& caller, uint16_t name);
  void label(const Caller& caller, Handle handle, uint16_t key, std::string_view value);
  void end(const Caller& caller, Handle handle);
  // False if the span is not open. Any thread may call it.
  bool describe(Handle handle, SpanSnapshot& snapshot) const;
  // Begins a task for a span that was described.
  Handle begin_task(const Caller& caller, std::string_view description);

 private:
  SpanCapture(SpanTable& table, NameTables& tables) : table_(table), names_(table, tables) {}

  ThreadSpans* spans_of(const Caller& caller);
  ThreadSpans* own_spans(const Caller& caller, Handle handle);
  Handle push(ThreadSpans& spans, uint16_t name, uint64_t now_ns);
  void pop_to(ThreadSpans& spans, uint32_t depth);
  void end_from(const Caller& caller, ThreadSpans& spans, uint32_t level, uint64_t now_ns);
  void record(ThreadSpans& spans, uint32_t level, uint64_t now_ns);
  void send(const ThreadSpans& spans, uint32_t level, const SpanMessage& message);
  uint64_t draw_weight(const OpenSpan& span, uint64_t duration_ns);

  static inline std::atomic<SpanCapture*> existing_;

  SpanTable& table_;
  SpanNames names_;
  std::atomic<bool> is_on_{false};
  std::atomic<Sampler*> sampler_{nullptr};
  std::atomic<uint64_t> start_ns_{0};
  // A span is sure to be chosen if its duration has so many bits. Each bit fewer halves its chance.
  std::atomic<uint32_t> sure_bits_{0};
  alignas(64) std::atomic<uint32_t> chosen_{0};
  Misses misses_{};
};

}  // namespace hotseam::agent
