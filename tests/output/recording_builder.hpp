#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "recording/recording.hpp"

namespace hotseam::test {

// No interval is known but that of CPU time.
inline void record_only(recording::Recording& recording, std::initializer_list<Event> events) {
  recording.run.events = {.perf_name = "page-faults"};
  for (const Event event : events) recording.run.events.set(event, event == Event::cpu ? 10'000'000 : 0);
}

// Makes finished recordings by hand. Every list runs from the outermost frame to the innermost. A bci is its line.
class RecordingBuilder {
 public:
  struct JavaCall {
    recording::Method method;
    uint32_t line = 0;
  };

  RecordingBuilder() {
    recording.run.events.set(Event::cpu, 10'000'000);
    recording.threads = {{100, "main"}};
    recording.run.ended = true;
    recording.finished = true;
  }

  uint32_t java(Tier tier, const std::vector<JavaCall>& calls) {
    std::vector<recording::JavaFrame> frames;
    for (const JavaCall& call : calls) {
      frames.insert(frames.begin(),
                    {static_cast<uint32_t>(recording.methods.size()), static_cast<int32_t>(call.line), call.line});
      recording.methods.push_back(call.method);
    }
    return add({.kind = recording::Site::Kind::java, .tier = tier, .frames = frames});
  }

  // With no `functions`, the address has no symbol.
  uint32_t native(const std::string& path, uint64_t address, std::vector<recording::SourceFrame> functions) {
    const auto module = static_cast<uint32_t>(recording.modules.size());
    recording.modules.push_back({.path = path});
    std::reverse(functions.begin(), functions.end());
    if (!functions.empty()) recording.symbols[{module, address}] = std::move(functions);
    return add({.kind = recording::Site::Kind::native, .module = module, .address = address});
  }

  uint32_t stub(const std::string& name) { return add({.kind = recording::Site::Kind::stub, .name = name}); }

  uint32_t stack(const std::vector<uint32_t>& sites, uint32_t parent = 0) {
    for (const uint32_t site : sites) parent = recording.stacks.child(parent, site);
    return parent;
  }

  void sample(const std::vector<uint32_t>& sites, uint32_t count, uint32_t thread = 0, WalkEnd end = WalkEnd::whole) {
    recording.samples.push_back({.thread = thread, .count = count, .stack = stack(sites), .end = end});
  }

  void deopt(uint64_t time_ns, const std::vector<uint32_t>& sites, DeoptKind kind, uint32_t site, uint32_t compile_id,
             const std::string& reason, const std::string& detail = "") {
    recording.run.events.set(Event::deopt);
    recording.deopts.push_back({static_cast<uint32_t>(recording.samples.size()), kind, site, compile_id,
                                recording.labels.word(reason), recording.labels.word(detail)});
    recording.samples.push_back({.time_ns = time_ns, .stack = stack(sites), .event = Event::deopt});
  }

  void measured(Event event, uint32_t site, uint64_t amount, const std::string& label, recording::Sample more = {}) {
    more.stack = stack({site});
    more.event = event;
    more.amount = amount;
    recording::Labels& labels = recording.labels;
    if (!label.empty()) more.labels = labels.with(more.labels, {labels.leaf_key(event), labels.word(label)});
    recording.samples.push_back(more);
  }

  // Sets of labels.
  uint32_t mounted(uint64_t virtual_thread, const std::string& name = "") {
    return recording.labels.with(0, {recording::Labels::kVirtualThread, recording.labels.word(name), virtual_thread});
  }
  uint32_t compiling(uint32_t site) { return recording.labels.with(0, {recording::Labels::kCompiling, 0, site}); }

  recording::Recording recording;

 private:
  uint32_t add(const recording::Site& site) {
    recording.sites.push_back(site);
    return recording.sites.size() - 1;
  }
};

// 100 samples of every kind of frame:
//   main         start_thread, call_stub, Shop.main:10, Shop.price:31 (C2), HashMap.get:556 (inlined)   40
//   main         start_thread, call_stub, Shop.main:10, Shop.price:33 (C1)                              10
//   main         start_thread, call_stub, Shop.main:12, Zip.pack (native), Java_Zip_pack, mix (inlined) 25
//   GC Thread#0  start_thread, G1RemSet::scan_heap_roots, Queue<Task>::pop (inlined)                    20
//   GC Thread#0  a broken stack, libz.so.1+0x1a2b                                                        5
inline recording::Recording shop_recording() {
  RecordingBuilder b;
  b.recording.threads.push_back({101, "GC Thread#0"});
  b.recording.run.command = "com.acme.Shop --open";
  b.recording.run.jvm = "OpenJDK 17.0.9";
  b.recording.run.clock = "perf_event";
  b.recording.run.pid = 99;
  b.recording.run.start_unix_ns = 1'700'000'000'000'000'000;
  b.recording.run.duration_ns = 2'500'000'000;
  b.recording.run.process_cpu_ns = 1'020'000'000;

  const recording::Method main{"com/acme/Shop", "main", "([Ljava/lang/String;)V", "Shop.java"};
  const recording::Method price{"com/acme/Shop", "price", "(I)J", "Shop.java"};
  const recording::Method get{"java/util/HashMap", "get", "(Ljava/lang/Object;)Ljava/lang/Object;", "HashMap.java"};
  const uint32_t start = b.native("/lib/libc.so.6", 0x10, {{"start_thread"}});
  const uint32_t call = b.stub("call_stub");
  const uint32_t main_10 = b.java(Tier::interpreted, {{main, 10}});
  b.sample({start, call, main_10, b.java(Tier::c2, {{price, 31}, {get, 556}})}, 40);
  b.sample({start, call, main_10, b.java(Tier::c1_profiling, {{price, 33}})}, 10);
  b.sample({start, call, b.java(Tier::interpreted, {{main, 12}}),
            b.java(Tier::native_method, {{{"com/acme/Zip", "pack", "()V", "Zip.java"}}}),
            b.native("/opt/libzip.so", 0x20, {{"Java_Zip_pack", "/src/zip.cpp", 34}, {"mix(int)", "/src/mix.h", 7}})},
           25);
  b.sample({start, b.native("/jdk/libjvm.so", 0x30,
                            {{"G1RemSet::scan_heap_roots(unsigned int)", "src/g1RemSet.cpp", 900},
                             {"Queue<Task>::pop(Task&)", "src/queue.hpp", 55}})},
           20, 1);
  b.sample({b.native("/lib/libz.so.1", 0x1a2b, {})}, 5, 1, WalkEnd::no_unwind_rule);
  return b.recording;
}

// Every event but CPU time, in Shop.fill:10 and Shop.load:20:
//   wall         fill, running, 1 x 50 ms;            load, sleeping, 3 x 50 ms
//   alloc        fill, String, 512 KiB live and 512 KiB freed;    load, byte[], 3 MiB freed
//   lock         fill, Object, 25 us
//   nativemem    load, malloc, 100 bytes, not tracked
//   page-faults  load, 2 x 1000
inline recording::Recording events_recording() {
  using Life = recording::Sample::Life;
  RecordingBuilder b;
  test::record_only(b.recording, {Event::wall, Event::alloc, Event::lock, Event::nativemem, Event::perf});
  b.recording.run.events.set(Event::alloc, 524288);
  b.recording.run.events.set(Event::perf, 1000);
  b.recording.run.main_event = Event::alloc;
  b.recording.run.process_cpu_ns = 9'000'000'000;
  const uint32_t fill = b.java(Tier::c2, {{{"com/acme/Shop", "fill", "()V", "Shop.java"}, 10}});
  const uint32_t load = b.java(Tier::interpreted, {{{"com/acme/Shop", "load", "()V", "Shop.java"}, 20}});
  b.measured(Event::wall, fill, 50'000'000, "running");
  b.measured(Event::wall, load, 150'000'000, "sleeping", {.count = 3});
  b.measured(Event::alloc, fill, 524'288, "java/lang/String", {.life = Life::live});
  b.measured(Event::alloc, fill, 524'288, "java/lang/String", {.life = Life::freed});
  b.measured(Event::alloc, load, 3'145'728, "[B", {.life = Life::freed});
  b.measured(Event::lock, fill, 25'000, "java/lang/Object");
  b.measured(Event::nativemem, load, 100, "malloc");
  b.measured(Event::perf, load, 2000, "", {.count = 2});
  return b.recording;
}

}  // namespace hotseam::test
