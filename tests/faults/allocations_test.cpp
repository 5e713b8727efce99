// Each allocation of the agent fails in turn: alone, and with all that follow it. An exception that left the agent, or
// one of its threads, would end this program.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <csignal>
#include <functional>
#include <thread>

#include "agent/hooks/thread_hooks.hpp"
#include "agent/record/file_series.hpp"
#include "agent/signal/gate.hpp"
#include "agent/signal/signal_stacks.hpp"
#include "agent/support/private_heap.hpp"
#include "agent/support/run_catching.hpp"
#include "hotspot/layout/deopt_layout.hpp"
#include "log/xlog.hpp"
#include "recording/reader.hpp"
#include "tests/faults/idle_jvm.hpp"
#include "tests/faults/watched_heap.hpp"
#include "tests/recording/describe.hpp"
#include "tests/scratch_dir.hpp"

// The linker sends the agent's calls of mmap here.
void* real_mmap(void*, size_t, int, int, int, off_t) asm("__real_mmap");
void* watched_mmap(void* place, size_t size, int protection, int flags, int fd, off_t offset) asm("__wrap_mmap");
void* watched_mmap(void* place, size_t size, int protection, int flags, int fd, off_t offset) {
  if (hotseam::test::WatchedHeap::grants(size)) return real_mmap(place, size, protection, flags, fd, offset);
  errno = ENOMEM;
  return MAP_FAILED;
}

namespace hotseam::agent {
namespace {

using recording::words;
using test::IdleJvm;
using test::Shortage;
using test::WatchedHeap;

size_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

// The folder has a link for each thread, and two of its own. The limit is only there to end a hang.
bool other_threads_end() {
  for (int waits = 0; waits < 300'000; ++waits, usleep(200)) {
    if (std::filesystem::hard_link_count("/proc/self/task") == 3) return true;
  }
  return false;
}

class CapturedErrors {
 public:
  CapturedErrors() { redirect(file_); }
  CapturedErrors(const CapturedErrors&) = delete;
  CapturedErrors& operator=(const CapturedErrors&) = delete;
  ~CapturedErrors() { redirect(original_); }

  std::string text() const { return test::contents_of("/proc/self/fd/" + std::to_string(file_.get())); }

 private:
  static void redirect(const UniqueFd& to) {
    dup2(to.get(), STDERR_FILENO);
    remember_standard_streams(false);
  }

  UniqueFd original_{dup(STDERR_FILENO)};
  UniqueFd file_{memfd_create("errors", MFD_CLOEXEC)};
};

// Does its work under the shortage, and gives what is wrong or nothing.
using Attempt = std::function<std::string(Shortage)>;

// The first ones make what lasts as long as the process.
int64_t blocks_after_clean_attempts(const Attempt& attempt) {
  for (int i = 0; i < 3; ++i) BOOST_REQUIRE_EQUAL(attempt({}), "");
  return WatchedHeap::live_blocks();
}

// Threads may change the order of allocations, so it goes on until none is left to refuse. Gives how many there were.
uint64_t fail_each_allocation(const Attempt& attempt) {
  const int64_t blocks = blocks_after_clean_attempts(attempt);
  const size_t descriptors = open_descriptors();
  uint64_t first = 0;
  for (bool is_refused = true; is_refused; ++first) {
    for (const bool lasts : {false, true}) {
      const std::string fault = attempt({first, lasts});
      is_refused = WatchedHeap::has_refused();
      if (!fault.empty()) BOOST_FAIL("allocation " << first << (lasts ? " and later ones: " : ": ") << fault);
    }
  }
  const int64_t leaked = blocks_after_clean_attempts(attempt) - blocks;
  BOOST_CHECK_EQUAL(leaked, 0);
  BOOST_CHECK_EQUAL(open_descriptors(), descriptors);
  BOOST_TEST_MESSAGE(first - 1 << " allocations");
  return first - 1;
}

// For code that leaves the failure to its caller. It must not go on with less.
template <class Work>
Attempt throwing_or_succeeding(Work work) {
  return [work](Shortage shortage) -> std::string {
    try {
      const WatchedHeap heap(shortage);
      if (!work()) return "it failed";
    } catch (const std::bad_alloc&) {
      return "";
    }
    return WatchedHeap::has_refused() ? "the failure was swallowed" : "";
  };
}

constexpr uint32_t kSamplesInPeriod = 3;
constexpr uint32_t kTid = 5'000'000;  // higher than any real one

// Definitions of every kind, and samples of them. Nothing here allocates.
void send_period(Outbox& outbox, bool with_definitions) {
  const auto text = [](std::string_view letters) { return Outbox::bytes(letters.data(), letters.size()); };
  const auto send = [&](MessageType type, const auto& head, Outbox::Part first = {}, Outbox::Part second = {}) {
    outbox.send(type, {Outbox::head(head), first, second});
  };
  // A real sample may be taken at any time, and its definitions are numbered from 1.
  constexpr uint64_t kId = 1'000'000;
  constexpr std::array<uint64_t, 3> kStack{kId + 2, kId + 1, kId};
  if (with_definitions) {
    send(MessageType::module, ModuleMessage{kId, 0, 0, 0, 20, 0}, text("/opt/shop/libshop.so"));
    send(MessageType::native_site, NativeSiteMessage{kId, kId, 77});
    send(MessageType::stub_site, StubSiteMessage{kId + 1}, text("a stub with a long name"));
    send(MessageType::method, MethodMessage{kId, {21, 3, 3, 0}}, text("com/example/shop/Cartadd()V"));
    send(MessageType::java_site, JavaSiteMessage{kId + 2, Tier::c2}, Outbox::head(hotspot::SiteFrame{kId, 4, 31}));
    outbox.send_thread_update(kTid, ThreadUpdate::java_started, "the shop's own worker", 21);
  }
  SampleMessage sample{monotonic_ns(), kTid, 1, kStack.size(), WalkEnd::whole};
  send(MessageType::sample, sample, Outbox::head(kStack));
  sample.event = Event::lock;
  sample.details_size = sizeof(MeasuredMessage);
  send(MessageType::sample, sample, Outbox::head(kStack), Outbox::head(MeasuredMessage{5}));
  sample.event = Event::deopt;
  sample.details_size = sizeof(DeoptMessage) + 4;
  outbox.send(MessageType::sample,
              {Outbox::head(sample), Outbox::head(kStack), Outbox::head(DeoptMessage{.reason_size = 4}), text("null")});
}

// A file that is not empty must read, with true samples, and have all `sent` of them if it says that it ended.
std::string fault_in_recording(const std::string& path, size_t sent, size_t& found) {
  const Result<std::string> bytes = read_file(path);
  if (!bytes || bytes->empty()) return "";
  const Result<recording::RecordingFile> file = recording::read_recording(*bytes);
  if (!file) return path + " " + file.error().message;
  if (file->whole_size != bytes->size()) return path + " is damaged";
  const std::string truth =
      " the shop's own worker 1 0 | tier 4 osr 0 com/example/shop/Cart add ()V  4 31 | a stub with a long name | "
      "/opt/shop/libshop.so 77";
  const std::vector<std::string> lines = recording::samples_of(file->recording);
  size_t count = 0;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (file->recording.threads[file->recording.samples[i].thread].tid != kTid) continue;
    if (lines[i].find(truth) == std::string::npos) return path + " has " + lines[i];
    ++count;
  }
  found += count;
  return !file->recording.run.ended || count == sent ? "" : words(path, "has ended with", count, "samples of", sent);
}

std::string fault_in_report(const std::string& told, bool is_complete) {
  if (!WatchedHeap::has_refused()) return is_complete ? "" : "samples are missing, though nothing failed: " + told;
  for (const char* phrase : {"out of memory", "cannot reserve memory", "dropped"}) {
    if (told.find(phrase) != std::string::npos) return "";
  }
  return is_complete ? "" : "the failure is not reported: " + told;
}

// Commands and events as the JVM gives them, to the whole agent.
class AttachedAgent {
 public:
  AttachedAgent() {
    // No converter is found, and the agent has little to copy for one.
    clearenv();
    setenv("PATH", folder_.path().c_str(), 1);
    // Boost's signal stack is too small for a walk under ASan, which cannot move to a spare one.
    const stack_t none{.ss_flags = SS_DISABLE};
    sigaltstack(&none, nullptr);
  }

  // With the longest intervals, a real sample is rare.
  std::string run(Shortage shortage, const std::string& more) {
    const std::string recording = folder_ / "0.hsr";
    std::string start = "start,nodeopt,event=ctimer,interval=60s,file=" + folder_ / "%n.hsr" + more;
    std::string stop = "stop";
    unlink(recording.c_str());
    const CapturedErrors errors;
    size_t sent = 0;
    {
      const WatchedHeap heap(shortage);
      if (Agent_OnAttach(&jvm_.vm, start.data(), nullptr) == JNI_OK) sent = work();
      Agent_OnAttach(&jvm_.vm, stop.data(), nullptr);
    }
    Agent_OnAttach(&jvm_.vm, stop.data(), nullptr);
    if (!other_threads_end()) return "a thread does not end: " + errors.text();
    // The next run would do this. How many of this run's threads got a signal stack depends on when they started.
    reclaim_signal_stacks();
    if (const Sampler* sampler = g_sampler; sampler != nullptr && sampler->running) return "it is still sampling";
    size_t found = 0;
    const std::string fault = fault_in_recording(recording, sent, found);
    return !fault.empty() ? fault : fault_in_report(errors.text(), found == kSamplesInPeriod);
  }

 private:
  size_t work() {
    jvm_.callbacks.DynamicCodeGenerated(&jvm_.jvmti, "a stub of the JVM's own", &jvm_, 8);
    jvm_.callbacks.ThreadStart(&jvm_.jvmti, &jvm_.jni, nullptr);
    jvm_.callbacks.ThreadEnd(&jvm_.jvmti, &jvm_.jni, nullptr);
    Sampler& sampler = *g_sampler;
    const Gate gate(sampler);
    if (!gate.is_open()) return 0;
    send_period(sampler.outbox, true);
    return kSamplesInPeriod;
  }

  IdleJvm& jvm_ = IdleJvm::instance();
  test::ScratchDir folder_;
};

// What a loop's writer and converter do, over three periods.
std::string run_loop(const test::ScratchDir& folder, Shortage shortage) {
  constexpr size_t kPeriods = 3;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) std::filesystem::remove(entry);
  const Options options = *parse_agent_options("loop=1,keep=1,file=" + folder / "%n.hsr");
  std::vector<uint64_t> ring(1024);
  Outbox outbox(ring);
  StubNames stubs;
  FileSeries series(options);
  const CapturedErrors errors;
  // It may allocate nothing, so it saves each file from keep= under a name that is ready.
  const std::array saved{folder / "saved0", folder / "saved1", folder / "saved2"};
  const std::function<bool(const FilePaths&)> convert = [&](const FilePaths& paths) {
    return link(paths.recording.c_str(), saved.at(paths.recording.end()[-5] - '0').c_str()) == 0;
  };
  std::jthread converter([&] { run_catching([&] { series.archive().serve(convert); }); });
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  {
    const WatchedHeap heap(shortage);
    run_catching([&] {
      Recorder recorder(series.open_next(), outbox, stubs, {.events = {{1000}}}, true);
      for (size_t period = 0; period < kPeriods && !recorder.has_partial_record(); ++period) {
        // Other threads do this, and the run goes on without them.
        run_catching([&] {
          recorder.report({"worded", {"something is amiss in this period"}, static_cast<uint64_t>(period) + 1});
        });
        send_period(outbox, period == 0);
        series.report(recorder.write_chunk(), recorder.files());
        recorder.begin_generation();
        recorder.forget_unused({});
        if (period + 1 < kPeriods) series.rotate(recorder);
      }
      series.report(recorder.close(), recorder.files());
    });
    run_catching([&] { series.archive().close(deadline); });
  }
  if (std::chrono::steady_clock::now() >= deadline) return "the archive waited in vain";
  converter.join();
  size_t found = 0;
  for (size_t period = 0; period < kPeriods; ++period) {
    const std::string path = std::filesystem::exists(saved[period]) ? saved[period] : folder / words(period) + ".hsr";
    if (std::string fault = fault_in_recording(path, kSamplesInPeriod, found); !fault.empty()) return fault;
  }
  return fault_in_report(errors.text(), found >= 2 * kSamplesInPeriod);
}

// Each line is written or counted as dropped, unless its caller hears of the failure.
std::string run_log(const test::ScratchDir& folder, Shortage shortage) {
  constexpr size_t kLines = 4;
  const std::string path = folder / "log";
  unlink(path.c_str());
  const Options options = *parse_agent_options("xlog=sampler:file=" + path + ":uptime,level,tags:filecount=0");
  const CapturedErrors errors;
  size_t accepted = 0;
  {
    const WatchedHeap heap(shortage);
    run_catching([&] { static_cast<void>(xlog::start(options.xlog, xlog::Role::agent, SIGPROF)); });
    for (size_t i = 0; i < kLines && xlog::enabled(xlog::Level::info, "sampler"); ++i) {
      accepted += run_catching([] { HOTSEAM_XLOG(info, "sampler", "a line that needs memory"); }) ? 1 : 0;
    }
    while (xlog::g_unwritten_lines != 0) xlog::flush();
  }
  const size_t dropped = xlog::dropped_lines();
  xlog::stop();
  if (!other_threads_end()) return "the log's thread does not end";
  const std::string text = std::filesystem::exists(path) ? test::contents_of(path) : "";
  size_t written = 0;
  for (size_t at = 0; (at = text.find("] a line that needs memory\n", at + 1)) != std::string::npos;) ++written;
  if (written + dropped != accepted) return words(accepted, "lines, of which", dropped, "were dropped, gave", text);
  return fault_in_report(errors.text(), accepted == kLines);
}

BOOST_AUTO_TEST_SUITE(allocations)

BOOST_AUTO_TEST_CASE(of_options) {
  const auto parse = [] {
    return parse_agent_command(
        "start,event=cpu,page-faults,alloc=64k,live,lock=1ms,wall=10ms,loop=1m,include=*/a/long/pattern/*,cstack=vm,"
        "file=/var/tmp/profiles/%p-%t.html,xlog=all=warning,deoptimization*=debug:file=deoptimization.log:uptime");
  };
  BOOST_CHECK_GT(fail_each_allocation(throwing_or_succeeding(parse)), 10U);
}

BOOST_AUTO_TEST_CASE(of_the_layout_of_deoptimization) {
  IdleJvm::instance();
  const Result<hotspot::VmStructs> structs = hotspot::VmStructs::of(RTLD_DEFAULT);
  BOOST_REQUIRE(structs);
  BOOST_CHECK_GT(fail_each_allocation(throwing_or_succeeding([&] { return read_deopt_layout(*structs); })), 2U);
}

BOOST_AUTO_TEST_CASE(of_the_private_heap) {
  PrivateHeap heap;
  std::array<void*, 2> refused{};
  {
    const WatchedHeap watch({0, true});
    refused = {heap.allocate(10), heap.allocate(1 << 20)};
  }
  BOOST_CHECK(refused[0] == nullptr && refused[1] == nullptr && heap.allocate(10) != nullptr);
  // Once it has its region, small blocks need nothing more of the kernel.
  const WatchedHeap watch({0, true});
  const bool has_block = heap.allocate(5000) != nullptr;
  if (!has_block) BOOST_FAIL("a small block was refused");
}

BOOST_AUTO_TEST_CASE(of_the_log) {
  const test::ScratchDir folder;
  BOOST_CHECK_GT(fail_each_allocation(std::bind_front(run_log, std::cref(folder))), 20U);
}

BOOST_AUTO_TEST_CASE(of_a_loop) {
  const test::ScratchDir folder;
  BOOST_CHECK_GT(fail_each_allocation(std::bind_front(run_loop, std::cref(folder))), 50U);
}

BOOST_FIXTURE_TEST_CASE(of_the_first_attach_and_of_a_whole_run, AttachedAgent) {
  // The layout is read and the tables are mapped only until that has succeeded once.
  uint64_t first = 0;
  for (; g_sampler == nullptr; ++first) {
    const std::string fault = run({first, true}, "");
    BOOST_REQUIRE_MESSAGE(fault.empty(), "allocation " << first << " of the first attach: " << fault);
  }
  BOOST_CHECK_GT(first, 20U);
  BOOST_TEST_MESSAGE(first << " allocations");
  // What the first real sample allocates for good must not be taken for a leak of the run that happens to meet it.
  for (int i = 0; i < 20; ++i) BOOST_REQUIRE_EQUAL(run({}, ",wall=1ms"), "");
  const auto whole_run = [&](Shortage shortage) {
    return run(shortage, ",wall=60s,lock=1s,loop=1h,keep=1,xlog=sampler*=debug:stderr");
  };
  BOOST_CHECK_GT(fail_each_allocation(whole_run), 200U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::agent
