#pragma once

#include "base/thread_states.hpp"
#include "base/units.hpp"
#include "tests/output/server_recording.hpp"

namespace hotseam::test {

// 200 calls of a.Shop.checkout, one every 100 ms, each with 2 ms of running at Shop.price:20. Every 20th is slow, has
// the label tenant=acme, and takes 50 ms more:
//   40 ms  blocked on a/Rates at Shop.rate:31, held by "refresher", which reads a socket at Rates.reload:88
//   10 ms  stopped for a ThreadDump that "batch-1" delays at Report.sum:12
class SpansBuilder : public StackBuilder {
 public:
  explicit SpansBuilder(bool has_slow_calls = true) {
    record_only(recording, {Event::spans, Event::span_holders, Event::safepoint});
    recording.run.main_event = Event::spans;
    recording.run.duration_ns = 20 * kSecond;
    for (uint64_t call = 0; call < 200; ++call) add_call(call * 100 * kMillisecond, has_slow_calls && call % 20 == 10);
  }

 private:
  uint32_t labelled(uint32_t set, std::string_view key, std::string_view text) {
    recording::Labels& labels = recording.labels;
    return labels.with(set, {labels.word(std::string(key)), labels.word(std::string(text))});
  }

  void add(Event event, const std::vector<std::string>& frames, const std::string& leaf, recording::Sample sample) {
    measured(event, 0, sample.amount, leaf, sample);
    recording.samples.set_last(&recording::Sample::stack, stack(sites(frames)));
  }

  void add_call(uint64_t begin_ns, bool is_slow) {
    const uint64_t duration_ns = (is_slow ? 52 : 2) * kMillisecond;
    const recording::Word name = recording.labels.word("a.Shop.checkout");
    const uint32_t labels = labelled(0, "tenant", is_slow ? "acme" : "zenith");
    const auto span = static_cast<uint32_t>(recording.spans.size());
    recording.spans.push_back({name, 0, static_cast<int64_t>(begin_ns), duration_ns, labels, recording::kNoSpan, 1});
    recording.span_counts.push_back({name, begin_ns + duration_ns, duration_ns, {{latency_bucket(duration_ns), 1}}});
    const auto at = [&](uint64_t millis, uint64_t amount_millis) {
      return recording::Sample{.time_ns = begin_ns + millis * kMillisecond,
                               .amount = amount_millis * kMillisecond,
                               .labels = labels,
                               .span = span};
    };
    add(Event::spans, {"a/Shop.checkout:10", "a/Shop.price:20"}, std::string(kRunningState), at(1, 2));
    if (!is_slow) return;
    for (const uint64_t millis : {5, 15, 25, 35}) {
      recording::Sample wait = at(millis, 10);
      wait.labels = labelled(labels, kClassKey, "a/Rates");
      add(Event::spans, {"a/Shop.checkout:11", "a/Shop.rate:31"}, std::string(kMonitorState), wait);
      wait.thread = refresher_;
      wait.labels = labelled(labels, kStateKey, kIoState);
      add(Event::span_holders, {"a/Rates.reload:88", "java/net/Socket.read:1"}, "a/Rates", wait);
    }
    recording.gc_pauses.push_back({begin_ns + 42 * kMillisecond, 10 * kMillisecond, 10 * kMillisecond, false});
    add(Event::spans, {"a/Shop.checkout:12"}, std::string(kNativeWaitState), at(47, 10));
    add(Event::safepoint, {"a/Report.sum:12"}, "ThreadDump",
        {.time_ns = begin_ns + 47 * kMillisecond, .thread = batch_, .amount = 10 * kMillisecond});
  }

  uint32_t refresher_ = thread("refresher");
  uint32_t batch_ = thread("batch-1");
};

}  // namespace hotseam::test
