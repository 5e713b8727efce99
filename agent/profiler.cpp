#include "agent/profiler.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "agent/contained.hpp"
#include "agent/sample_signal.hpp"
#include "agent/thread_hooks.hpp"
#include "base/log.hpp"
#include "base/option_values.hpp"
#include "base/text.hpp"
#include "base/xlog/xlog.hpp"
#include "hotspot/vm_flags.hpp"

namespace hotseam::agent {
namespace {

// Twice a second, so that a kill loses less than one even when this thread runs late.
constexpr uint64_t kChunkPeriodNs = 500 * kMillisecond;
constexpr uint64_t kThreadScanPeriodNs = 100 * kMillisecond;
constexpr std::chrono::seconds kLongestClose{20};
constexpr std::chrono::seconds kLongestConversion{Converter::kLongestSeconds};

Error conversion_failure(const Conversion& conversion) {
  return Error{quote(conversion.output_path) + " was not written; run hotseam convert on " +
               quote(conversion.recording_path)};
}

}  // namespace

Result<std::shared_ptr<Profiler>> Profiler::start(Resident& resident, const Options& options) {
  for (const auto& source : make_event_sources(options)) {
    if (const Status able = source->check(resident.vm, options); !able) return able.error();
  }
  const Result<int> signal = install_sample_handler();
  if (!signal) return signal.error();
  if (const Status logging = xlog::start(options.xlog, xlog::Role::agent, *signal); !logging) return logging.error();
  for (const std::string& note : options.notes) log::note(note);
  const Result<CpuClocks::Kind> clock_kind = CpuClocks::choose_kind(options.sampling, *signal);
  if (!clock_kind) return clock_kind.error();
  // Last, since it replaces an earlier recording.
  Result<OutputFiles> files = OutputFiles::open(options);
  if (!files) return files.error();

  std::shared_ptr<Profiler> profiler(new Profiler(resident, options, std::move(*files), *clock_kind));
  profiler->recorder_.set_property("clock", clock_kind->description);
  HOTSEAM_XLOG(info, "sampler",
               "sampling every " + format_duration(options.sampling.interval_ns) + " on signal " +
                   std::to_string(*signal) + ", clock: " + clock_kind->description);
  HOTSEAM_XLOG(info, "sampler", "recording to " + profiler->recorder_.files().recording_path());
  Status begun = Error{"out of memory"};
  contained([&] { begun = profiler->begin(); });
  if (begun) return profiler;
  resident.ending.claim(Ending::Cause::normal);
  profiler->stop_sampling();
  profiler->release();
  return begun.error();
}

Profiler::Profiler(Resident& resident, Options options, OutputFiles files, const CpuClocks::Kind& clock_kind)
    : resident_(resident),
      sampler_(resident.sampler),
      ending_(resident.ending),
      options_(std::move(options)),
      signal_(clock_kind.signal),
      recorder_(std::move(files), resident.outbox, resident.stub_names, options_.sampling.interval_ns),
      clocks_(sampler_, clock_kind),
      conversion_(conversion()) {}

Conversion Profiler::conversion() const {
  return {recorder_.files().recording_path(), recorder_.files().output_path(), options_};
}

Status Profiler::begin() {
  recorder_.set_property("hotseam", HOTSEAM_VERSION);
  recorder_.set_property("deoptimization", options_.sampling.captures_deopts ? "on" : "off");
  if (Status written = recorder_.write_chunk(); !written) return written;
  if (sampler_.reads_through_kernel)
    log::note("with -Xcheck:jni, samples read memory through the kernel and cost more");

  const CrashCommands* earlier = ending_.commands.exchange(
      converter_.crash_commands(conversion(), hotspot::text_flag(sampler_.vm, "ErrorFile")).release());
  if (!ending_.has_crashed) delete earlier;
  ending_.crash_wait_ns = options_.crash_wait_ns;
  ending_.stop_is_wanted = false;
  ending_.recording_is_closed = false;
  sampler_.user_time_only = options_.sampling.user_time_only;
  sampler_.interval_ns = static_cast<int64_t>(options_.sampling.interval_ns);
  sampler_.max_depth = options_.sampling.max_depth;
  direct_thread_hooks_to(clocks_);
  refresh_thread_hooks();

  // In this order, a crash either finds the run and closes the gate, or is seen here.
  sampler_.running = true;
  ending_.cause = Ending::Cause::none;
  if (ending_.has_crashed) return Error{"the JVM has crashed"};
  clocks_.start();
  if (Status started = start_thread<&Profiler::watch_threads>("hotseam threads"); !started) return started;
  return start_thread<&Profiler::record>("hotseam writer");
}

// Our threads are sampled like any other, and take none of the application's signals.
template <void (Profiler::*kRoutine)()>
Status Profiler::start_thread(const char* name) {
  struct Start {
    std::shared_ptr<Profiler> profiler;
    const char* name;
  };
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  for (const int signal : {signal_, SIGSEGV, SIGBUS}) sigdelset(&blocked, signal);
  const auto run = [](void* data) -> void* {
    const std::unique_ptr<Start> start(static_cast<Start*>(data));
    Profiler& profiler = *start->profiler;
    pthread_setname_np(pthread_self(), start->name);
    contained([&] { profiler.clocks_.add_current_thread(); });
    (profiler.*kRoutine)();
    contained([&] { profiler.clocks_.remove_current_thread(); });
    return nullptr;
  };
  auto* start = new Start{shared_from_this(), name};
  pthread_t thread{};
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  errno = pthread_create(&thread, nullptr, run, start);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (errno != 0) {
    delete start;
    return system_error("cannot start a thread");
  }
  pthread_detach(thread);
  return kOk;
}

void Profiler::start_sources(bool vm_is_live) {
  const std::lock_guard lock(sources_mutex_);
  if (sources_are_stopped_) return;
  sources_ = make_event_sources(options_);
  for (const auto& source : sources_) {
    source->start({resident_.vm, resident_.structs, sampler_, options_, recorder_, vm_is_live});
  }
}

void Profiler::on_vm_ready(JNIEnv* jni) {
  clocks_.name_existing_threads();
  const std::lock_guard lock(sources_mutex_);
  if (sources_are_stopped_) return;
  for (const auto& source : sources_) source->on_vm_ready(jni);
}

// Apart from the writer, because this may wait for the dynamic loader while a library's constructor runs.
void Profiler::watch_threads() {
  // With thousands of threads a scan is slow, so it is held to a small share of the time.
  constexpr uint64_t kTimeShare = 500;
  for (uint64_t cost_ns = 0;;) {
    const std::chrono::nanoseconds pause(std::clamp(cost_ns * kTimeShare, kThreadScanPeriodNs, 10 * kSecond));
    if (await(Stage::closing, pause)) return;
    const uint64_t before = read_clock(CLOCK_THREAD_CPUTIME_ID);
    if (!contained([&] { clocks_.rescan(); })) return;
    cost_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) - before;
    refresh_thread_hooks();
  }
}

void Profiler::record() {
  contained([&] { outcome_ = close_and_convert(record_until_stopped()); });
  ending_.claim(Ending::Cause::normal);
  contained([&] { stop_sampling(); });
  // A crashed thread waits for the log by itself.
  if (!ending_.has_crashed) contained([] { xlog::stop(); });
  reach(Stage::done);
  release();
}

Status Profiler::record_until_stopped() {
  const uint64_t end = options_.sampling.timeout_ns != 0 ? options_.sampling.timeout_ns : UINT64_MAX;
  uint64_t next_chunk = kChunkPeriodNs;
  for (uint64_t now = 0; !ending_.stop_is_wanted && now < end; now = recorder_.elapsed_ns()) {
    const uint64_t wanted = chunks_wanted_;
    if (now >= next_chunk || recorder_.has_much_pending() || wanted != chunks_granted_) {
      note_degradations();
      if (Status written = recorder_.write_chunk(); !written) return written;
      next_chunk = now + kChunkPeriodNs;
      const std::lock_guard lock(mutex_);
      if (std::exchange(chunks_granted_, wanted) != wanted) changed_.notify_all();
    }
    resident_.outbox.wait(std::min(next_chunk, end) - now);
    recorder_.drain();
  }
  return kOk;
}

Result<Conversion> Profiler::close_and_convert(Status status) {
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
  if (!converts) return Error{"the JVM has crashed"};

  // A recording whose name nobody chose follows its output.
  if (options_.file.empty() && conversion_.output_path != recorder_.files().output_path()) {
    conversion_.recording_path = recorder_.files().move_beside(conversion_.output_path);
  }
  // A recording that could not be written has no room for its symbols either.
  if (!status && conversion_.output_path == conversion_.recording_path) return status.error();
  xlog::flush();
  if (!converter_.convert(conversion_, true)) return conversion_failure(conversion_);
  if (!status) return status.error();
  return conversion_;
}

void Profiler::stop_sampling() {
  reach(Stage::closing);
  if (const std::lock_guard lock(sources_mutex_); !std::exchange(sources_are_stopped_, true)) {
    for (const auto& source : sources_) source->stop();
  }
  clocks_.stop();
  sampler_.running = false;
  // A handler that was preempted holds back the messages behind its own.
  for (int waited_ms = 0; sampler_.handlers_at_work != 0 && waited_ms < 1000; ++waited_ms) usleep(1000);
}

void Profiler::release() {
  // The crashed thread uses the ring and the tables from outside the gate.
  if (ending_.cause == Ending::Cause::crash) {
    kept_for_crash_ = shared_from_this();
    return;
  }
  while (sampler_.handlers_at_work != 0) usleep(1000);
  if (const std::lock_guard lock(sources_mutex_); !sources_.empty()) sources_.clear();
  resident_.wipe();
  reach(Stage::released);
}

void Profiler::note_degradations(uint64_t stuck_log_lines) {
  const auto note = [&](uint64_t count, const char* message) {
    if (count != 0) recorder_.set_degradation(message, count);
  };
  // A source that is starting may be waiting for the JVM.
  if (const std::unique_lock lock(sources_mutex_, std::try_to_lock); lock) {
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
  stage_ = std::max(stage_, stage);
  changed_.notify_all();
}

bool Profiler::await(Stage stage, std::chrono::nanoseconds longest) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, longest, [&] { return stage_ >= stage; });
}

bool Profiler::is_recording() {
  const std::lock_guard lock(mutex_);
  return stage_ == Stage::recording && !ending_.stop_is_wanted;
}

bool Profiler::await_release() {
  return await_output() && await(Stage::released, kLongestClose);
}

// The disk may hang; the converter's wait has a bound of its own.
bool Profiler::await_output() {
  return await(Stage::converting, kLongestClose) && await(Stage::done, kLongestConversion + kLongestClose);
}

Error Profiler::stuck() const {
  return Error{"gave up waiting for " + quote(recorder_.files().recording_path()) +
               " to be written; run hotseam convert on it"};
}

// Under the lock, since the Ending of a run that is over is the next one's.
bool Profiler::ask_to_stop(const Conversion* wanted) {
  const std::lock_guard lock(mutex_);
  if (stage_ != Stage::recording) return false;
  if (wanted != nullptr) conversion_ = *wanted;
  ending_.stop_is_wanted = true;
  resident_.outbox.wake_reader();
  return true;
}

Result<Conversion> Profiler::stop(const Conversion& wanted) {
  if (!ask_to_stop(&wanted)) return Error{"the run has just ended by itself; see " + quote(conversion().output_path)};
  if (!await_output()) return stuck();
  return outcome_;
}

Status Profiler::dump(const Conversion& wanted) {
  const uint64_t ticket = ++chunks_wanted_;
  resident_.outbox.wake_reader();
  std::unique_lock lock(mutex_);
  if (!changed_.wait_for(lock, kLongestClose,
                         [&] { return chunks_granted_ >= ticket || stage_ != Stage::recording; })) {
    return stuck();
  }
  if (stage_ != Stage::recording)
    return Error{"the run has just ended by itself; see " + quote(conversion().output_path)};
  lock.unlock();
  const bool is_in_place = through_links(wanted.output_path) == through_links(wanted.recording_path);
  if (!is_in_place && !converter_.convert(wanted, false)) return conversion_failure(wanted);
  return kOk;
}

void Profiler::finish() {
  if (gave_up_) return;
  ask_to_stop(nullptr);
  if (await_output() || gave_up_.exchange(true)) return;
  log::warning(stuck().message);
  xlog::flush();
}

}  // namespace hotseam::agent
