#pragma once

#include <string>
#include <vector>

#include "tests/output/recording_builder.hpp"

namespace hotseam::test {

// 100 samples in 10 s. L is start_thread, JavaMain and call_stub; what follows a + is inlined.
//   0.5 s  main             L, Store.main:10, Store.load:20                                              10
//   1.5 s  main             L, Store.main:11, Tree.walk:5, Tree.walk:5, Tree.walk:7                      20
//   3.5 s  pool-1-thread-1  L, Worker.run:3, Store.price:31 + Cart.getTotal:8 + getCents:9 + get:4       25
//   4.5 s  pool-1-thread-2  L, Worker.run:3, Store.price:33                                              10
//   4.6 s  pool-1-thread-2  L, Worker.run:4, Store.load:20, Java_Zip_pack (zip.cpp:3)                     5
//   6.5 s  GC Thread#0      start_thread, G1RemSet::scan_heap_roots                                      12
//   6.6 s  GC Thread#0      start_thread, G1ParScanThreadState::trim_queue + Access<1>::load + Raw<1>::load  8
//   9.5 s  main             L, Store.main:12, Store.load:21, SystemDictionary::resolve                    4
//   8.5 s  C2 CompilerThread0  start_thread, C2Compiler::compile_method                                   6
// Pauses: 200 ms at 6.5 s, and 50 ms at 9 s.
// Deoptimizations: 12 of Store.price:31 from 2 s on, 10 ms apart, on main; 1 of Cart.getTotal:8 at 7 s on
// pool-1-thread-1, which a running frame follows.
// Allocations in Store.load:20: 3 MiB of byte[] freed, and 1 MiB of String live. One wait of 25 us in Store.price:33.
inline recording::Recording store_recording() {
  constexpr uint64_t kMs = 1'000'000;
  using Life = recording::Sample::Life;
  RecordingBuilder b;
  b.recording.threads = {{100, "main"},
                         {201, "pool-1-thread-1"},
                         {202, "pool-1-thread-2"},
                         {301, "GC Thread#0"},
                         {401, "C2 CompilerThread0"}};
  b.recording.run.duration_ns = 10'000 * kMs;
  b.recording.gc_pauses = {{6500 * kMs, 200 * kMs}, {9000 * kMs, 50 * kMs}};

  const auto call = [](const std::string& type, const char* method, uint32_t line) {
    return RecordingBuilder::JavaCall{{"shop/" + type, method, "()V", type + ".java"}, line};
  };
  const auto java = [&](const char* type, const char* method, uint32_t line) {
    return b.java(Tier::c2, {call(type, method, line)});
  };
  const auto jvm = [&](const char* function) { return b.native("/jdk/libjvm.so", 1, {{function}}); };
  const uint32_t start = b.native("/lib/libc.so.6", 1, {{"start_thread"}});
  const uint32_t launch = b.native("/jdk/libjli.so", 1, {{"JavaMain"}});
  const uint32_t stub = b.stub("call_stub");
  const auto sample = [&](uint64_t ms, uint32_t thread, std::vector<uint32_t> sites, uint32_t count) {
    if (thread <= 2) sites.insert(sites.begin(), {launch, stub});
    sites.insert(sites.begin(), start);
    b.sample(sites, count, thread);
    b.recording.samples.set_last(&recording::Sample::time_ns, ms * kMs);
  };
  const uint32_t run = java("Worker", "run", 3);
  const uint32_t load = java("Store", "load", 20);
  const uint32_t walk = java("Tree", "walk", 5);
  sample(500, 0, {java("Store", "main", 10), load}, 10);
  sample(1500, 0, {java("Store", "main", 11), walk, walk, java("Tree", "walk", 7)}, 20);
  sample(3500, 1,
         {run, b.java(Tier::c2, {call("Store", "price", 31), call("Cart", "getTotal", 8), call("Money", "getCents", 9),
                                 call("Money", "get", 4)})},
         25);
  sample(4500, 2, {run, java("Store", "price", 33)}, 10);
  sample(4600, 2,
         {java("Worker", "run", 4), load, b.native("/opt/libzip.so", 1, {{"Java_Zip_pack", "/built/here/zip.cpp", 3}})},
         5);
  sample(6500, 3, {jvm("G1RemSet::scan_heap_roots")}, 12);
  sample(6600, 3,
         {b.native("/jdk/libjvm.so", 2, {{"G1ParScanThreadState::trim_queue"}, {"Access<1>::load"}, {"Raw<1>::load"}})},
         8);
  sample(9500, 0, {java("Store", "main", 12), java("Store", "load", 21), jvm("SystemDictionary::resolve")}, 4);
  sample(8500, 4, {jvm("C2Compiler::compile_method")}, 6);

  const uint32_t price = java("Store", "price", 31);
  for (uint32_t id = 0; id < 12; ++id) {
    b.deopt((2000 + 10 * id) * kMs, {run, price}, DeoptKind::trap, price, id, "unstable_if", "reinterpret");
  }
  const uint32_t total = b.java(Tier::c2, {call("Worker", "run", 3), call("Cart", "getTotal", 8)});
  b.deopt(7000 * kMs, {total}, DeoptKind::trap, total, 20, "null_check", "make_not_entrant");
  b.recording.samples.set_last(&recording::Sample::thread, 1);
  b.deopt(7001 * kMs, {run}, DeoptKind::frame, run, 20, "invalidated");

  b.measured(Event::alloc, load, 3 << 20, "[B", {.life = Life::freed});
  b.measured(Event::alloc, load, 1 << 20, "java/lang/String", {.life = Life::live});
  b.measured(Event::lock, java("Store", "price", 33), 25'000, "java/lang/Object");
  return b.recording;
}

}  // namespace hotseam::test
