// The parts of the agent that need no JVM.
#include <sys/mman.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <iostream>
#include <random>
#include <thread>

#include "agent/clocks/cpu_clocks.hpp"
#include "agent/events/object_sample.hpp"
#include "agent/record/transcriber.hpp"
#include "agent/signal/sample_signal.hpp"
#include "agent/signal/stack_sender.hpp"
#include "agent/support/private_heap.hpp"
#include "recording/reader.hpp"
#include "tests/hotspot/fake_jvm.hpp"
#include "tests/recording/run_of.hpp"
#include "unwind/fault_guard.hpp"
#include "unwind/own_frame.hpp"

namespace hotseam::agent {
namespace {

using unwind::Address;

BOOST_AUTO_TEST_CASE(the_private_heaps_blocks_never_overlap_and_are_used_again) {
  PrivateHeap heap;
  std::mt19937 random(1);
  std::vector<std::span<char>> blocks(200);
  size_t damaged = 0;
  for (int round = 0; round < 5000; ++round) {
    const size_t i = random() % blocks.size();
    damaged += blocks[i].size() - std::count(blocks[i].begin(), blocks[i].end(), static_cast<char>(i));
    heap.release(blocks[i].data());
    const size_t size = random() % (round % 100 == 0 ? 600'000 : 2000);
    blocks[i] = {static_cast<char*>(heap.allocate(size)), size};
    BOOST_REQUIRE(blocks[i].data() != nullptr && reinterpret_cast<uintptr_t>(blocks[i].data()) % 16 == 0);
    std::fill(blocks[i].begin(), blocks[i].end(), static_cast<char>(i));
  }
  BOOST_CHECK_EQUAL(damaged, 0U);
  void* block = heap.allocate(100);
  heap.release(block);
  BOOST_CHECK(heap.allocate(100) == block && heap.allocate(SIZE_MAX) == nullptr);
}

// The real handler, with its tables and its ring.
struct Handler {
  Handler() {
    BOOST_REQUIRE(unwind::install_fault_guard());
    sampler.running = true;
    g_sampler = &sampler;
  }
  ~Handler() { g_sampler = nullptr; }

  recording::Recording recorded() {
    recording::Writer writer{test::run_of(0, 1, 1)};
    StubNames stubs;
    Transcriber transcriber(writer, stubs, 0);
    outbox.ring().drain([&](uint32_t type, const char* data, uint32_t size) {
      transcriber.transcribe(static_cast<MessageType>(type), {data, size});
    });
    return recording::read_recording(writer.take_chunk())->recording;
  }

  decltype(test::zeroed<SamplerTables>()) tables = test::zeroed<SamplerTables>();
  std::vector<uint64_t> ring = std::vector<uint64_t>(1 << 18);
  Outbox outbox{ring};
  Sampler sampler{.loader = unwind::own_loader_list(),
                  .interval_ns = 1'000'000,
                  .max_depth = 256,
                  .tables = *tables,
                  .outbox = outbox};
};

BOOST_FIXTURE_TEST_SUITE(handler, Handler)

BOOST_AUTO_TEST_CASE(a_name_is_sent_only_when_it_differs_from_the_last_update) {
  for (const std::string_view name : {"a", "a", "b", "a", "a"}) {
    outbox.send_thread_update(7, ThreadUpdate::vm_name, name.data(), name.size());
  }
  outbox.send_thread_update(8, ThreadUpdate::vm_name, "a", 1);
  outbox.send_thread_update(7, ThreadUpdate::started, "s", 1);
  outbox.send_thread_update(7, ThreadUpdate::vm_name, "a", 1);
  std::string names;
  outbox.ring().drain([&](uint32_t /*type*/, const char* data, uint32_t size) { names += data[size - 1]; });
  BOOST_CHECK_EQUAL(names, "abaasa");
}

// The labels of each sample, as "KEY=TEXT:NUMBER ...".
std::vector<std::string> labels_of_samples(const recording::Recording& recording) {
  std::vector<std::string> all;
  for (const recording::Sample& sample : recording.samples) {
    std::string& line = all.emplace_back();
    for (const auto& [key, text, number] : recording.labels.all_of(sample.labels)) {
      line += recording.labels.text(key) + "=" + recording.labels.text(text) + ":" + std::to_string(number) + " ";
    }
  }
  return all;
}

BOOST_AUTO_TEST_CASE(the_labels_of_a_request_reach_the_recording) {
  const unwind::Frame top = unwind::own_frame().caller();
  const std::string long_text(1000, 'x');
  const std::array labels{SampleLabel{"tenant", "acme"}, SampleLabel{"retries", "", 3},
                          SampleLabel{"url", long_text, 7}};
  const SampleLabels two = std::span(labels).first(2);
  const MeasuredMessage measured{.amount = 64};
  const Details details{Outbox::head(measured), Outbox::bytes("malloc", 6)};
  const int tid = gettid();

  BOOST_REQUIRE(send_stack(sampler, top, {.tid = tid, .count = 1, .most_sites = 8, .labels = two}));
  BOOST_REQUIRE(send_stack(sampler, top, {.tid = tid, .count = 1, .most_sites = 8}));
  BOOST_REQUIRE(send_stack(sampler, top,
                           {.tid = tid,
                            .count = 1,
                            .most_sites = 8,
                            .event = Event::nativemem,
                            .details = details,
                            .labels = labels,
                            .needs_spare_stack = true}));
  BOOST_REQUIRE(send_sample_without_stack(sampler, {Event::alloc, measured, "byte[]", two}));

  const recording::Recording recording = recorded();
  const std::string both = "tenant=acme:0 retries=:3 ";
  const std::vector<std::string> expected{both, "", both + "url=" + long_text + ":7 allocator=malloc:0 ",
                                          both + "class=byte[]:0 "};
  BOOST_TEST(labels_of_samples(recording) == expected, boost::test_tools::per_element());
  BOOST_REQUIRE_EQUAL(recording.samples.size(), 4U);
  BOOST_CHECK(recording.samples[0].stack != 0 && recording.samples[0].stack == recording.samples[2].stack);
  BOOST_CHECK_EQUAL(recording.samples[2].amount, 64U);
}

BOOST_AUTO_TEST_CASE(a_cpu_timer_gives_whole_stacks_that_add_up_to_the_threads_clock) {
  const Result<int> signal = install_sample_handler();
  BOOST_REQUIRE(signal);
  CpuClocks clocks(sampler, {*signal, false, false, ""});
  uint64_t before_end = 0;
  uint64_t after_end = 0;
  std::thread([&] {
    clocks.add_current_thread();
    while (before_end < 200'000'000) before_end = read_clock(CLOCK_THREAD_CPUTIME_ID);
    clocks.remove_current_thread();
    after_end = read_clock(CLOCK_THREAD_CPUTIME_ID);
  }).join();

  uint64_t intervals = 0;
  size_t walked = 0;
  const recording::Recording recording = recorded();
  for (const recording::Sample& sample : recording.samples) {
    intervals += sample.count;
    if (sample.end == WalkEnd::not_sampled) continue;
    BOOST_CHECK(sample.end == WalkEnd::whole && sample.stack != 0);
    ++walked;
  }
  BOOST_CHECK_GT(walked, 0U);
  // The first interval has a random length.
  BOOST_CHECK_GE(intervals, before_end / sampler.interval_ns);
  BOOST_CHECK_LE(intervals, after_end / sampler.interval_ns + 1);
  BOOST_CHECK_EQUAL(sampler.dropped, 0U);
}

BOOST_AUTO_TEST_CASE(a_thread_that_the_scan_finds_before_its_start_hook_is_counted_once) {
  const Result<int> signal = install_sample_handler();
  BOOST_REQUIRE(signal);
  CpuClocks clocks(sampler, {*signal, false, false, ""});
  uint32_t tid = 0;
  uint64_t used = 0;
  std::thread([&] {
    tid = gettid();
    while (used < 20'000'000) used = read_clock(CLOCK_THREAD_CPUTIME_ID);
    clocks.rescan();
    clocks.add_current_thread();
    clocks.stop();
    used = read_clock(CLOCK_THREAD_CPUTIME_ID);
  }).join();

  uint64_t intervals = 0;
  outbox.ring().drain([&](uint32_t type, const char* data, uint32_t size) {
    if (type != static_cast<uint32_t>(MessageType::sample)) return;
    const auto sample = ByteReader({data, size}).fixed<SampleMessage>();
    if (sample.tid == tid) intervals += sample.count;
  });
  BOOST_CHECK_GE(intervals, 20U);
  // Each of its two clocks starts with a random phase.
  BOOST_CHECK_LE(intervals, used / sampler.interval_ns + 2);
}

BOOST_AUTO_TEST_CASE(a_thread_that_the_scan_finds_before_its_start_hook_has_one_name) {
  const Result<int> signal = install_sample_handler();
  BOOST_REQUIRE(signal);
  CpuClocks clocks(sampler, {*signal, false, false, ""});
  uint32_t tid = 0;
  std::thread([&] {
    tid = gettid();
    pthread_setname_np(pthread_self(), "creator");
    send_own_kernel_name(sampler, gettid());
    for (uint64_t used = 0; used < 5'000'000;) used = read_clock(CLOCK_THREAD_CPUTIME_ID);
    clocks.rescan();
    clocks.add_current_thread(0, "creator");
    pthread_setname_np(pthread_self(), "worker");
    send_own_kernel_name(sampler, gettid());
    clocks.stop();
  }).join();

  std::string names;
  const recording::Recording all = recorded();
  for (const recording::Thread& thread : all.threads) names += thread.tid == tid ? thread.name : "";
  BOOST_TEST(names == "worker");
}

BOOST_AUTO_TEST_CASE(threads_that_started_without_our_hook_call_for_a_scan) {
  const Result<int> signal = install_sample_handler();
  BOOST_REQUIRE(signal);
  CpuClocks clocks(sampler, {*signal, false, false, ""});
  const auto agrees_after_scan = [&] {
    clocks.rescan();
    return clocks.thread_count_matches_kernel();
  };
  // The kernel lists an earlier test's thread for a moment after its join. Hence two tries, and two new threads.
  BOOST_CHECK(agrees_after_scan() || agrees_after_scan());
  std::thread([&] {
    std::thread([&] {
      BOOST_CHECK(!clocks.thread_count_matches_kernel());
      BOOST_CHECK(agrees_after_scan() || agrees_after_scan());
      clocks.stop();
    }).join();
  }).join();
  outbox.ring().drain([](uint32_t, const char*, uint32_t) {});
}

// A sanitized handler is another program, with far larger frames.
#ifndef HOTSEAM_SANITIZE

constexpr size_t kStackBudget = 6 * 1024;

// Runs the handler for `interrupted` on a painted stack, and gives the depth that it reached.
size_t stack_used_by_sample(Sampler& sampler, ucontext_t interrupted, bool is_signal_stack) {
  static siginfo_t info;
  static ucontext_t* context;
  info.si_code = SI_TIMER;
  context = &interrupted;
  sampler.tables.clocks[0].tid = gettid();
  SignalSources::clear(sampler.tables.clocks[0]);
  sampler.tables.clocks[0].sleeps = -1;  // so that the tick counts, though no CPU time is due

  std::string stack(64 * 1024, '\x5a');
  sampler.tables.clocks[0].signal_stack = is_signal_stack ? reinterpret_cast<Address>(stack.data()) : 0;
  ucontext_t here;
  ucontext_t there;
  getcontext(&there);
  there.uc_stack = {stack.data(), 0, stack.size()};
  there.uc_link = &here;
  makecontext(
      &there, [] { on_sample_signal(SIGPROF, &info, context); }, 0);
  swapcontext(&here, &there);
  context = nullptr;
  return stack.size() - stack.find_first_not_of('\x5a');
}

// The paths are those of the hand-built JVM, whose memory is mapped for real, and each is taken with a cold cache.
BOOST_AUTO_TEST_CASE(keeps_to_its_stack_budget) {
  test::FakeJvm jvm(test::Dialect::jdk25);
  sampler.vm = jvm.layout;
  sampler.loader = jvm.loader;
  sampler.interval_ns = INT64_MAX / 2;  // so that no walk is slow
  sampler.account.tolerance = 1;
  for (const auto& [start, bytes] : jvm.memory.regions()) {
    void* wanted = reinterpret_cast<void*>(start);
    BOOST_REQUIRE_EQUAL(
        mmap(wanted, bytes.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0),
        wanted);
  }
  size_t deepest = 0;
  size_t deepest_on_other_stack = 0;
  const auto sample = [&] {
    jvm.interrupt();
    for (const auto& [start, bytes] : jvm.memory.regions()) bytes.copy(reinterpret_cast<char*>(start), bytes.size());
    const auto& context = *reinterpret_cast<ucontext_t*>(jvm.kContext);
    for (const bool is_signal_stack : {true, false}) {
      std::memset(static_cast<void*>(&tables->cache()), 0, sizeof tables->cache());
      size_t& most = is_signal_stack ? deepest : deepest_on_other_stack;
      most = std::max(most, stack_used_by_sample(sampler, context, is_signal_stack));
    }
  };
  const Address method = jvm.method("A.run");
  const Address compiled = jvm.nmethod({.method = method, .scopes = {{16, {{method, 1}, {method, 2}}}}}) + 16;
  jvm.call_native(jvm.kPlain);
  sample();
  jvm.call_into_java();
  jvm.call_blob(compiled);
  jvm.call_blob(compiled);
  sample();
  // The deepest: running ahead, in a stub or in the interpreter, to a compiled caller that is new.
  jvm.call(jvm.stub("stub", test::hex(test::processor::kReturn), 0));
  sample();
  jvm.memory.write(jvm.pc = jvm.interpreter, test::hex(test::processor::kReturn));
  sample();
  jvm.call_native(jvm.kUncharted);
  sample();
  for (const auto& [start, bytes] : jvm.memory.regions()) munmap(reinterpret_cast<void*>(start), bytes.size());

  const recording::Recording recording = recorded();
  BOOST_CHECK_EQUAL(recording.samples.size(), 10U);
  BOOST_CHECK_EQUAL(recording.copied_stacks.size(), 2U);
  for (const recording::Sample& taken : recording.samples) BOOST_CHECK(taken.end == WalkEnd::whole);
  std::cout << "the handler used " << deepest << " bytes of its own stack, " << deepest_on_other_stack
            << " of another\n";
  BOOST_CHECK_LE(deepest, kStackBudget);
  BOOST_CHECK_LE(deepest_on_other_stack, 512U);
}

#endif

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::agent
