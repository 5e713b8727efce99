#pragma once

#include <string>
#include <vector>

#include "tests/output/recording_builder.hpp"

namespace hotseam::test {

// Makes stacks of texts: "a/B.run:12" is a Java frame, "libc.so.6`read" a native one, and any other a stub.
class StackBuilder : public RecordingBuilder {
 public:
  uint32_t site(const std::string& text) {
    if (const size_t tick = text.find('`'); tick != std::string::npos) {
      return native(text.substr(0, tick), 1, {{text.substr(tick + 1)}});
    }
    const size_t colon = text.rfind(':');
    if (colon == std::string::npos) return stub(text);
    const size_t dot = text.rfind('.', colon);
    const std::string type = text.substr(0, dot);
    const recording::Method method{type, text.substr(dot + 1, colon - dot - 1), "()V",
                                   type.substr(type.rfind('/') + 1) + ".java"};
    return java(Tier::c2, {{method, static_cast<uint32_t>(std::stoul(text.substr(colon + 1)))}});
  }

  std::vector<uint32_t> sites(const std::vector<std::string>& texts) {
    std::vector<uint32_t> all;
    all.reserve(texts.size());
    for (const std::string& text : texts) all.push_back(site(text));
    return all;
  }

  uint32_t thread(const std::string& name) {
    recording.threads.push_back({static_cast<uint32_t>(100 + recording.threads.size()), name});
    return recording.threads.size() - 1;
  }

  void cpu(const std::vector<std::string>& frames, uint32_t count, uint32_t on = 0) {
    sample(sites(frames), count, on);
  }

  // In intervals of 10 ms.
  void wall(uint32_t on, const std::vector<std::string>& frames, const std::string& state, uint32_t count) {
    measured(Event::wall, stub(""), count * uint64_t{10'000'000}, state, {.thread = on, .count = count});
    recording.samples.set_last(&recording::Sample::stack, stack(sites(frames)));
  }
};

// 10 s of a web server. J is Thread.run and ThreadPoolExecutor.runWorker.
// 1,000 samples of CPU time:
//   J, Shop.handle:10, String.format, Formatter.parse                  200
//   J, Shop.handle:10, itable stub                                      40
//   J, Shop.handle:12, Socket.write, libc's write                       60
//   J, Shop.handle:11, Shop$$Lambda.apply, Cart.total:5                120
//   J, Shop.handle:11, HashMap.forEach, Cart.lambda:7                   30
//   the JIT: 250 for Shop.handle, and 1 for each of 150 other methods  400
//   GC: evacuation, with a pause of 500 ms                             150
// Wall-clock time, in 10 ms: 1,000 working, 4,000 idle and 1,000 of hotseam's thread.
//   two pool threads  Shop.handle:13, blocked 500;  Shop.handle:10, running 300;  Rates.reload:88, sleeping 200;
//                     getTask, parked 1,000
//   main              Server.join, waiting 1,000
//   two of the JVM's  native wait 2,000
// Locks: 2 s in Shop.handle:13, for Rates.
inline recording::Recording server_recording() {
  constexpr uint64_t kMs = 1'000'000;
  StackBuilder b;
  test::record_only(b.recording, {Event::cpu, Event::wall, Event::lock});
  b.recording.run.duration_ns = 10'000 * kMs;
  b.recording.run.has_pauses = true;
  b.recording.gc_pauses = {{2000 * kMs, 500 * kMs}};
  const std::vector<uint32_t> pool{b.thread("http-1"), b.thread("http-2")};
  const auto job = [](std::vector<std::string> frames) {
    frames.insert(frames.begin(), {"java/lang/Thread.run:1", "java/util/concurrent/ThreadPoolExecutor.runWorker:2"});
    return frames;
  };
  const std::vector<std::string> format =
      job({"a/Shop.handle:10", "java/lang/String.format:1", "java/util/Formatter.parse:2"});
  b.cpu(format, 200, pool[0]);
  b.cpu(job({"a/Shop.handle:10", "itable stub"}), 40, pool[0]);
  b.cpu(job({"a/Shop.handle:12", "java/net/Socket.write:3", "libc.so.6`write"}), 60, pool[0]);
  b.cpu(job({"a/Shop.handle:11", "a/Shop$$Lambda.apply:0", "a/Cart.total:5"}), 120, pool[1]);
  b.cpu(job({"a/Shop.handle:11", "java/util/HashMap.forEach:4", "a/Cart.lambda:7"}), 30, pool[1]);
  const uint32_t compiler = b.thread("C2 CompilerThread0");
  for (int method = 0; method <= 150; ++method) {
    b.cpu({"libjvm.so`CompileBroker::invoke_compiler_on_method", "libjvm.so`C2Compiler::compile_method"},
          method == 0 ? 250 : 1, compiler);
    b.recording.samples.set_last(
        &recording::Sample::labels,
        b.compiling(b.site(method == 0 ? "a/Shop.handle:0" : "a/Other.m" + std::to_string(method) + ":0")));
  }
  const uint32_t collector = b.thread("GC Thread#0");
  b.cpu({"libjvm.so`G1ParScanThreadState::trim_queue"}, 150, collector);

  for (const uint32_t thread : pool) {
    b.wall(thread, job({"a/Shop.handle:13", "libjvm.so`ObjectMonitor::enter", "libc.so.6`futex_wait"}),
           "blocked on a monitor", 250);
    b.wall(thread, format, "running", 150);
    b.wall(thread, job({"a/Rates.reload:88", "java/lang/Thread.sleep:0"}), "sleeping", 100);
    b.wall(thread, job({"java/util/concurrent/ThreadPoolExecutor.getTask:3", "libc.so.6`futex_wait"}), "parked", 500);
  }
  b.wall(0, {"a/Shop.main:3", "a/Server.join:4", "java/lang/Object.wait:0"}, "waiting", 1000);
  for (const uint32_t thread : {compiler, collector})
    b.wall(thread, {"libjvm.so`Monitor::wait", "libc.so.6`futex_wait"}, "native wait", 1000);
  b.wall(b.thread("hotseam writer"), {"libhotseam.so`write_chunk"}, "running", 1000);
  b.measured(Event::lock, b.site("a/Shop.handle:13"), 2000 * kMs, "a/Rates",
             {.time_ns = 5000 * kMs, .thread = pool[0]});
  return b.recording;
}

}  // namespace hotseam::test
