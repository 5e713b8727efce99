#include "agent/profiler.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <chrono>

#include "agent/contained.hpp"
#include "agent/private_heap.hpp"
#include "agent/sample_signal.hpp"
#include "agent/thread_hooks.hpp"
#include "base/log.hpp"
#include "base/option_values.hpp"
#include "base/text.hpp"
#include "base/xlog/xlog.hpp"
#include "hotspot/vm_flags.hpp"
#include "unwind/fault_guard.hpp"

namespace hotseam::agent {
namespace {

// Twice a second, so that a kill loses less than one even when this thread runs late.
constexpr uint64_t kChunkPeriodNs = 500 * kMillisecond;
constexpr uint64_t kThreadScanPeriodNs = 100 * kMillisecond;
constexpr std::chrono::seconds kLongestClose{20};
constexpr std::chrono::seconds kLongestConversion{60};

size_t ring_size() {
  constexpr size_t kPerProcessor = 256 * 1024;
  return std::bit_ceil(std::clamp<size_t>(sysconf(_SC_NPROCESSORS_ONLN), 4, 32) * kPerProcessor);
}

// With -Xcheck:jni the JVM complains, on standard output, of any SIGSEGV handler but its own.
bool must_read_through_kernel(const hotspot::VmLayout& vm) {
  return hotspot::flag_is_on(vm, "CheckJNICalls") &&
         unwind::read_word(unwind::ProcessMemory::through_kernel(), vm.call_stub_return).has_value();
}

}  // namespace

Result<Profiler*> Profiler::start(const Options& options, const hotspot::VmLayout& vm) {
  auto* tables = static_cast<SamplerTables*>(zeroed_pages(sizeof(SamplerTables)));
  auto* ring = static_cast<uint64_t*>(zeroed_pages(ring_size()));
  if (tables == nullptr || ring == nullptr) return system_error("cannot reserve memory for profiling");
  const Result<int> signal = install_sample_handler();
  if (!signal) return signal.error();
  if (const Status logging = xlog::start(options.xlog, xlog::Role::agent, *signal); !logging) return logging.error();
  for (const std::string& note : options.notes) log::note(note);
  const Result<CpuClocks::Kind> clock_kind = CpuClocks::choose_kind(options.sampling, *signal);
  if (!clock_kind) return clock_kind.error();
  // Last, since it replaces an earlier recording.
  Result<OutputFiles> files = OutputFiles::open(options);
  if (!files) return files.error();

  auto* profiler =
      new Profiler(options, vm, *tables, {ring, ring_size() / sizeof *ring}, std::move(*files), *clock_kind);
  profiler->recorder_.set_property("clock", clock_kind->description);
  HOTSEAM_XLOG(info, "sampler",
               "sampling every " + format_duration(options.sampling.interval_ns) + " on signal " +
                   std::to_string(*signal) + ", clock: " + clock_kind->description);
  HOTSEAM_XLOG(info, "sampler", "recording to " + profiler->recorder_.files().recording_path());
  if (const Status begun = profiler->begin(); !begun) return begun.error();
  return profiler;
}

Profiler::Profiler(Options options, const hotspot::VmLayout& vm, SamplerTables& tables, std::span<uint64_t> ring,
                   OutputFiles files, const CpuClocks::Kind& clock_kind)
    : options_(std::move(options)),
      signal_(clock_kind.signal),
      pid_(getpid()),
      outbox_(ring),
      sampler_{.vm = vm,
               .loader = unwind::own_loader_list(),
               .reads_through_kernel = must_read_through_kernel(vm),
               .user_time_only = options_.sampling.user_time_only,
               .interval_ns = static_cast<int64_t>(options_.sampling.interval_ns),
               .max_depth = options_.sampling.max_depth,
               .tables = tables,
               .outbox = outbox_},
      recorder_(std::move(files), outbox_, stub_names_, options_.sampling.interval_ns),
      clocks_(sampler_, clock_kind) {}

Status Profiler::begin() {
  ending_.crash_wait_ns = options_.crash_wait_ns;
  ending_.commands =
      prepare_converter_commands(recorder_.files(), options_, hotspot::text_flag(sampler_.vm, "ErrorFile"));
  recorder_.set_property("hotseam", HOTSEAM_VERSION);
  recorder_.set_property("deoptimization", options_.sampling.captures_deopts ? "on" : "off");
  if (Status written = recorder_.write_chunk(); !written) return written;
  if (sampler_.reads_through_kernel) {
    log::note("with -Xcheck:jni, samples read memory through the kernel and cost more");
  } else if (Status guarded = unwind::install_fault_guard(); !guarded) {
    return guarded;
  }
  if (Status hooked = install_thread_hooks(clocks_, sampler_); !hooked) return hooked;

  g_sampler = &sampler_;
  sampler_.running = true;
  clocks_.start();
  if (Status started = start_thread<&Profiler::record>("hotseam writer"); !started) return started;
  return start_thread<&Profiler::watch_threads>("hotseam threads");
}

// Our threads are sampled like any other, and take none of the application's signals.
template <void (Profiler::*kRoutine)()>
Status Profiler::start_thread(const char* name) {
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  for (const int signal : {signal_, SIGSEGV, SIGBUS}) sigdelset(&blocked, signal);
  const auto run = [](void* self) -> void* {
    auto* profiler = static_cast<Profiler*>(self);
    contained([&] { profiler->clocks_.add_current_thread(); });
    (profiler->*kRoutine)();
    contained([&] { profiler->clocks_.remove_current_thread(); });
    return nullptr;
  };
  pthread_t thread{};
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  errno = pthread_create(&thread, nullptr, run, this);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (errno != 0) return system_error("cannot start a thread");
  pthread_setname_np(thread, name);
  pthread_detach(thread);
  return kOk;
}

// Apart from the writer, because this may wait for the dynamic loader while a library's constructor runs.
void Profiler::watch_threads() {
  // With thousands of threads a scan is slow, so it is held to a small share of the time.
  constexpr uint64_t kTimeShare = 500;
  for (uint64_t cost_ns = 0; sampler_.running;) {
    usleep(std::clamp(cost_ns * kTimeShare, kThreadScanPeriodNs, 10 * kSecond) / kMicrosecond);
    const uint64_t before = read_clock(CLOCK_THREAD_CPUTIME_ID);
    if (!contained([&] { clocks_.rescan(); })) return;
    cost_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) - before;
    refresh_thread_hooks();
  }
}

void Profiler::record() {
  contained([&] {
    Status status = record_until_stopped();
    const bool converts = ending_.claim(Ending::Cause::normal);
    stop_sampling();
    HOTSEAM_XLOG(info, "sampler",
                 "stopped after " + std::to_string(recorder_.elapsed_ns() / kMillisecond) + " ms" +
                     (converts ? "" : ", for a crash"));
    // After a crash the recording comes first, and the crashed thread waits for the log.
    note_degradations(converts ? xlog::flush() : 0);
    if (status) status = recorder_.close();
    if (!status) {
      log::warning(status.error().message + ". Profiling has stopped after " +
                   std::to_string(recorder_.elapsed_ns() / kMillisecond) +
                   " ms, and what was written is kept; the application carries on");
    }
    ending_.recording_is_closed = true;
    reach(Stage::converting);
    // A recording that could not be written has no room for its symbols either.
    const bool has_no_room = !status && recorder_.files().output_path() == recorder_.files().recording_path();
    if (!converts || has_no_room) return;
    xlog::flush();
    run_child(ending_.commands.convert, read_clock(CLOCK_MONOTONIC) + kLongestConversion.count() * kSecond);
  });
  contained([&] { stop_sampling(); });
  reach(Stage::done);
}

Status Profiler::record_until_stopped() {
  const uint64_t end = options_.sampling.timeout_ns != 0 ? options_.sampling.timeout_ns : UINT64_MAX;
  uint64_t next_chunk = kChunkPeriodNs;
  for (uint64_t now = 0; !ending_.stop_is_wanted && now < end; now = recorder_.elapsed_ns()) {
    if (now >= next_chunk || recorder_.has_much_pending()) {
      note_degradations();
      if (Status written = recorder_.write_chunk(); !written) return written;
      next_chunk = now + kChunkPeriodNs;
    }
    outbox_.wait(std::min(next_chunk, end) - now);
    recorder_.drain();
  }
  return kOk;
}

void Profiler::start_sources(JavaVM* vm, const hotspot::VmStructs& structs) {
  const std::lock_guard lock(sources_mutex_);
  if (!sources_are_stopped_) sources_ = make_event_sources(options_);
  for (const auto& source : sources_) source->start({vm, structs, sampler_, options_, recorder_, false});
}

void Profiler::on_vm_ready(JNIEnv* jni) {
  const std::lock_guard lock(sources_mutex_);
  if (sources_are_stopped_) return;
  for (const auto& source : sources_) source->on_vm_ready(jni);
}

void Profiler::stop_sampling() {
  if (const std::lock_guard lock(sources_mutex_); !std::exchange(sources_are_stopped_, true)) {
    for (const auto& source : sources_) source->stop();
  }
  clocks_.stop();
  sampler_.running = false;
  // A handler that was preempted holds back the messages behind its own.
  for (int waited_ms = 0; sampler_.handlers_at_work != 0 && waited_ms < 1000; ++waited_ms) usleep(1000);
}

void Profiler::note_degradations(uint64_t stuck_log_lines) {
  const auto note = [&](uint64_t count, const char* message) {
    if (count != 0) recorder_.set_degradation(message, count);
  };
  if (const std::lock_guard lock(sources_mutex_); true) {
    for (const auto& source : sources_) source->poll();
  }
  const CpuClocks::Counts threads = clocks_.counts();
  note(sampler_.dropped, "a sample was dropped because the writer fell behind; use a longer interval");
  // The first walks of a run are always slow, and a few merged samples change nothing.
  constexpr uint64_t kHarmless = 100;
  note(sampler_.postponed > kHarmless ? sampler_.postponed.load() : 0,
       "a sample was merged into the next because walking took over half of the thread's time; use a longer interval "
       "or a smaller jstackdepth");
  note(threads.on_timers,
       "a thread was sampled by a CPU timer, to leave the application its descriptors; raise ulimit -n");
  note(threads.unwatched, "a thread could not be sampled, for want of a timer or a descriptor; raise ulimit -i and -n");
  note(xlog::dropped_lines() + stuck_log_lines,
       "a log line was dropped because its output was too slow or full; give xlog= another output or select less");
  if (!sample_handler_is_installed(signal_)) {
    recorder_.set_degradation("something else took over signal " + std::to_string(signal_) +
                              ", and samples are missing from then on; run without the other profiler");
  }
}

void Profiler::reach(Stage stage) {
  const std::lock_guard lock(mutex_);
  stage_ = stage;
  stage_changed_.notify_all();
}

bool Profiler::is_own_process() const {
  return unwind::system_call(SYS_getpid) == pid_;
}

void Profiler::finish() {
  if (!is_own_process() || ending_.report_is_done) return;
  ending_.stop_is_wanted = true;
  outbox_.wake_reader();
  std::unique_lock lock(mutex_);
  // The disk may hang; the converter's wait has a bound of its own.
  if (gave_up_) return;
  if (stage_changed_.wait_for(lock, kLongestClose, [&] { return stage_ != Stage::recording; })) {
    stage_changed_.wait_for(lock, kLongestConversion + kLongestClose, [&] { return stage_ == Stage::done; });
  }
  gave_up_ = stage_ != Stage::done;
  if (gave_up_) {
    log::warning("gave up waiting for " + quote(recorder_.files().recording_path()) +
                 " to be written; run hotseam convert on it");
  }
  xlog::flush();
}

}  // namespace hotseam::agent
