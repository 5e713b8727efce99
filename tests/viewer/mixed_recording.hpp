#pragma once

#include <array>
#include <string>
#include <vector>

#include "tests/output/recording_builder.hpp"

namespace hotseam::test {

// Every event on the same few stacks, with names that would be regular expressions. Each stack has both of an event's
// labels, the first with 1 part of 3. Stack N of the 5 has N parts of 15, so every box is wide enough for a label.
inline recording::Recording mixed_recording() {
  RecordingBuilder b;
  const auto call = [](const std::string& type, const char* method, uint32_t line) {
    return RecordingBuilder::JavaCall{{type, method, "()V", "Store.java"}, line};
  };
  const uint32_t start = b.native("/lib/libc.so.6", 1, {{"start_thread"}});
  const uint32_t launch = b.native("/jdk/libjli.so", 1, {{"JavaMain"}});
  const uint32_t main = b.java(Tier::interpreted, {call("Store", "main", 10)});
  const uint32_t getters =
      b.java(Tier::c2, {call("Store", "price", 31), call("Cart", "getTotal", 8), call("Money", "get", 4)});
  const uint32_t find = b.java(Tier::c2, {call("java/util/HashMap$Node", "find", 5)});
  const uint32_t find_again = b.java(Tier::c2, {call("java/util/HashMap$Node", "find", 7)});
  const uint32_t lambda = b.java(Tier::c2, {call("Store", "lambda$main$0", 10)});
  const uint32_t index = b.native("/opt/librow.so", 1, {{"Row<int>::operator[](int)"}});
  const std::vector<std::vector<uint32_t>> stacks{{start, launch},
                                                  {start, launch, main, lambda},
                                                  {start, launch, main, find, index},
                                                  {start, launch, main, find, find_again},
                                                  {start, launch, main, getters}};
  const std::vector<std::pair<Event, std::array<std::string, 2>>> events{
      {Event::cpu, {}},
      {Event::perf, {}},
      {Event::wall, {"running", "sleeping"}},
      {Event::alloc, {"[B", "java/util/HashMap$Node"}},
      {Event::lock, {"java/lang/Object", "Store"}},
      {Event::nativemem, {"malloc", "calloc"}}};
  test::record_only(b.recording, {Event::cpu, Event::wall, Event::alloc, Event::lock, Event::nativemem, Event::perf});
  for (const auto& [event, labels] : events) {
    for (uint32_t stack = 0; stack < stacks.size(); ++stack) {
      for (uint32_t label = 0; label < 2; ++label) {
        const uint32_t count = (stack + 1) * (label + 1);
        b.measured(event, start, uint64_t{count} * 1000, labels[label], {.count = count});
        b.recording.samples.set_last(&recording::Sample::stack, b.stack(stacks[stack]));
        if (event == Event::alloc)
          b.recording.samples.set_last(&recording::Sample::life, recording::Sample::Life::live);
      }
    }
  }

  // One method has five sites: two lines, two reasons, inlined or not. It is also on other sites' stacks.
  uint32_t id = 0;
  const auto trap = [&](uint32_t times, const std::vector<uint32_t>& sites, const char* reason) {
    for (uint32_t i = 0; i < times; ++i) b.deopt(0, sites, DeoptKind::trap, sites.back(), ++id, reason, "reinterpret");
  };
  trap(1, {main, find}, "null_check");
  trap(2, {main, find}, "range_check");
  trap(3, {main, find, find_again}, "null_check");
  trap(4, {main, b.java(Tier::c2, {call("Store", "price", 31), call("java/util/HashMap$Node", "find", 5)})},
       "null_check");
  trap(5, {main, find, getters}, "class_check");
  b.deopt(0, {main, getters}, DeoptKind::frame, getters, id, "invalidated");
  b.deopt(0, {main}, DeoptKind::invalidated, find, ++id, "class_loaded");
  return b.recording;
}

// 10 s of wall time at 50 ms. `threads` sleep throughout, and are written twice a second. One more waits for a lock
// from 2 s to 5 s. The pauses: 200 ms of GC at 1 s, and at 6 s 1 s of another kind, of which 900 ms went on stopping.
inline recording::Recording idle_recording(uint32_t threads) {
  constexpr uint64_t kMs = 1'000'000;
  RecordingBuilder b;
  b.recording.run.duration_ns = 10'000 * kMs;
  test::record_only(b.recording, {Event::wall, Event::lock});
  b.recording.run.main_event = Event::wall;
  b.recording.gc_pauses = {{1000 * kMs, 200 * kMs}, {6000 * kMs, 1000 * kMs, 900 * kMs, false}};
  b.measured(Event::lock, b.stub("enter"), 3000 * kMs, "Store", {.time_ns = 5000 * kMs, .duration_ns = 3000 * kMs});
  b.measured(Event::wall, b.stub("sleep"), 500 * kMs, "sleeping", {.count = 10, .duration_ns = 500 * kMs});
  recording::Sample batch = b.recording.samples.back();
  b.recording.samples.keep_first(b.recording.samples.size() - 1);
  for (uint32_t i = 1; i <= threads; ++i) b.recording.threads.push_back({100 + i, "idle-" + std::to_string(i)});
  for (batch.time_ns = 500 * kMs; batch.time_ns <= b.recording.run.duration_ns; batch.time_ns += 500 * kMs) {
    for (batch.thread = 1; batch.thread <= threads; ++batch.thread) b.recording.samples.push_back(batch);
  }
  return b.recording;
}

}  // namespace hotseam::test
