#include "agent/run/profiler.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <functional>

#include "agent/hooks/thread_hooks.hpp"
#include "agent/run/available_events.hpp"
#include "agent/run/jvmti_events.hpp"
#include "agent/run/schedule.hpp"
#include "agent/signal/sample_signal.hpp"
#include "agent/support/pacing.hpp"
#include "agent/support/run_catching.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "hotspot/layout/vm_flags.hpp"
#include "log/log.hpp"
#include "log/xlog.hpp"
#include "options/events.hpp"

namespace hotseam::agent {
namespace {

// Twice a second, so that a kill loses less than a second even when the writer runs late.
constexpr uint64_t kChunkPeriodNs = 500 * kMillisecond;
constexpr uint64_t kThreadScanPeriodNs = 100 * kMillisecond;
// Code has to be copied before the JVM frees it.
constexpr uint64_t kCodeCopyPeriodNs = 20 * kMillisecond;
// Longer than an invalidation waits for its cause, and than the stack of a blocked thread stays unwritten.
uint64_t longest_hold_of_ids(const SamplingOptions& sampling) {
  return 3 * kSecond +
         (sampling.events.has(Event::wall) ? 10 * kSecond + 2 * sampling.events.interval(Event::wall) : 0);
}

Result<OutputFiles> open_first_file(const Options& options, bool is_launch, std::unique_ptr<FileSeries>& series) {
  if (is_loop(options)) series = std::make_unique<FileSeries>(options);
  const SamplingOptions& sampling = options.sampling;
  if (!series && sampling.keep) log::note("option 'keep' has no effect without 'loop'");
  if (!series && (sampling.most_bytes != 0 || sampling.longest_age_ns != 0)) {
    log::note("options 'maxsize' and 'maxage' have no effect without 'loop'");
  }
  OutputFiles files = series ? series->open_next() : OutputFiles::open(options);
  if (is_launch) files.fall_back();
  // A loop tries again with its next period.
  if (!files.status() && !(is_launch && series)) return files.status().error();
  return files;
}

recording::RunInfo run_info_for(const Options& options, const ClockKind& clock_kind) {
  return {.hotseam_version = HOTSEAM_VERSION,
          .events = options.sampling.events,
          .main_event = source_of(options.view.event),
          .has_pauses = true,
          .has_jit_notes = true,
          .keeps_code = options.sampling.keeps_code,
          .clock = clock_kind.description,
          .kernel_frames = clock_kind.kernel_frames};
}

}  // namespace

Result<std::shared_ptr<Profiler>> Profiler::start(AgentState& agent, Options options, bool is_launch) {
  const Result<int> signal = install_sample_handler();
  if (!signal) return signal.error();
  Result<ClockKind> clock_kind = check_sampling(agent.vm, options, *signal);
  Result<std::string> left_out = std::string();
  if (!clock_kind && is_launch) {
    left_out = reduce_to_available(agent.vm, options, *signal);
    if (!left_out) return left_out.error();
    clock_kind = check_sampling(agent.vm, options, *signal);
  }
  if (!clock_kind) return clock_kind.error();
  const Status logging = xlog::start(options.xlog, is_launch ? xlog::Role::launched_agent : xlog::Role::agent, *signal);
  if (!logging) return logging.error();
  for (const std::string& note : options.notes) log::note(note);
  if (!left_out->empty()) log::warning(*left_out);
  // Last, since it replaces an earlier recording.
  std::unique_ptr<FileSeries> series;
  Result<OutputFiles> files = open_first_file(options, is_launch, series);
  if (!files) return files.error();

  std::shared_ptr<Profiler> profiler(new Profiler(agent, options, std::move(*files), std::move(series), *clock_kind));
  HOTSEAM_XLOG(info, "sampler",
               describe_sampling(options.sampling) + " on signal " + std::to_string(*signal) +
                   ", clock: " + clock_kind->description);
  HOTSEAM_XLOG(info, "sampler", "recording to " + profiler->recorder_.files().recording_path());
  Status begun = Error{"out of memory"};
  run_catching([&] { begun = profiler->begin(); });
  if (begun) return profiler;
  agent.run_end.claim(RunEnd::Cause::normal);
  profiler->stop_sampling();
  profiler->close_series({});
  profiler->release();
  return begun.error();
}

Profiler::Profiler(AgentState& agent, Options options, OutputFiles files, std::unique_ptr<FileSeries> series,
                   const ClockKind& clock_kind)
    : agent_(agent),
      sampler_(agent.sampler),
      run_end_(agent.run_end),
      options_(std::move(options)),
      converter_(options_.folder, series != nullptr || !options_.sampling.push_url.empty()),
      recorder_(std::move(files), agent.outbox, agent.stub_names, run_info_for(options_, clock_kind), series != nullptr,
                &sampler_),
      clocks_(sampler_, clock_kind),
      losses_(sampler_, clocks_, recorder_),
      series_(std::move(series)),
      generations_(sampler_, recorder_, longest_hold_of_ids(options_.sampling)) {}

Status Profiler::begin() {
  describe_jvm(recorder_);
  for (const hotspot::Lack& lack : agent_.lacks) recorder_.report({"jvm-lacks", {lack.name, std::string(lack.loss)}});
  Status written = recorder_.write_chunk();
  if (!written && (!series_ || recorder_.has_partial_record())) return written;
  if (series_) series_->report(written, recorder_.files());
  if (sampler_.reads_through_kernel)
    log::note("with -Xcheck:jni, samples read memory through the kernel and cost more");

  publish_file();
  run_end_.crash_wait_ns = options_.crash_wait_ns;
  run_end_.stop_is_wanted = false;
  run_end_.recording_is_closed = false;
  sampler_.user_time_only = options_.sampling.user_time_only;
  sampler_.interval_ns = static_cast<int64_t>(options_.sampling.events.interval(Event::cpu));
  sampler_.max_depth = options_.sampling.max_depth;
  agent_.fill_caches();
  sampler_.clocks = &clocks_;
  refresh_thread_hooks();

  // In this order, a crash either finds the run and closes the gate, or is seen here.
  sampler_.running = true;
  run_end_.cause = RunEnd::Cause::none;
  if (run_end_.has_crashed) return Error{"the JVM has crashed"};
  clocks_.start();
  Status started = start_thread("hotseam threads", &Profiler::watch_threads);
  if (started && !options_.sampling.push_url.empty()) {
    pusher_.emplace(converter_, options_, present_file_.recording);
    pusher_->expect(present_file_.recording);
    started = start_thread("hotseam push", &Profiler::push_finished_files);
  }
  if (started && series_) started = start_thread("hotseam convert", &Profiler::convert_finished_files);
  return started ? start_thread("hotseam writer", &Profiler::record) : started;
}

Status Profiler::start_thread(const char* name, void (Profiler::*routine)()) {
  return start_sampled_thread(name, std::bind_front(routine, shared_from_this()));
}

// Makes the recorder's file the one that commands and a crash use.
void Profiler::publish_file(const RescuedFiles* rescued) {
  std::unique_lock lock(mutex_);
  present_file_ = recorder_.files().paths();
  lock.unlock();
  const CrashCommands* earlier = run_end_.commands.exchange(
      converter_.crash_commands(conversion(), hotspot::text_flag(sampler_.vm, "ErrorFile"), rescued).release());
  if (!run_end_.has_crashed) delete earlier;
}

void Profiler::start_sources(bool vm_is_live) {
  sources_.start({agent_.vm, agent_.structs, sampler_, options_, recorder_, vm_is_live});
}

void Profiler::on_vm_ready(JNIEnv* jni) {
  if (agent_.jit_layout && !*agent_.jit_layout) {
    recorder_.report({"no-jit-notes", {agent_.jit_layout->error().message}});
    recorder_.change_run_info([](recording::RunInfo& run) { run.has_jit_notes = false; });
  }
  clocks_.name_existing_threads();
  sources_.on_vm_ready(jni);
}

// Not on the writer's thread, because this may wait for the dynamic loader while a library's constructor runs.
void Profiler::watch_threads() {
  // With thousands of threads a scan is slow, so it is held to a small share of the time.
  Pacing pacing(500);
  constexpr uint64_t kTurnsBetweenScans = 4;
  constexpr uint64_t kLongestPauseNs = 500 * kMillisecond;
  // Most programs start all threads through our hook, so the pause grows for as long as that seems so.
  for (uint64_t paced_ns = 0, pause_ns = kThreadScanPeriodNs, turn = 0;; ++turn) {
    const std::chrono::nanoseconds pause(std::clamp(paced_ns, pause_ns, 10 * kSecond));
    if (await(Stage::closing, pause)) break;
    const bool knows_all = clocks_.thread_count_matches_kernel();
    pause_ns = knows_all ? std::min(pause_ns + pause_ns / 8, kLongestPauseNs) : kThreadScanPeriodNs;
    if (turn % kTurnsBetweenScans == 0 || !knows_all) {
      const uint64_t before = read_clock(CLOCK_THREAD_CPUTIME_ID);
      clocks_.rescan();
      paced_ns = pacing.pause_after(read_clock(CLOCK_THREAD_CPUTIME_ID) - before);
    }
    refresh_thread_hooks();
  }
  // If this thread ended now, the last round of wall-clock samples would see it run and never get its stack.
  await(Stage::converting, std::chrono::seconds(10));
}

void Profiler::record() {
  Status status = Error{"out of memory"};
  run_catching([&] { status = record_until_stopped(); });
  run_catching([&] { outcome_ = close_and_convert(std::move(status)); });
  run_catching([&] { close_series({}); });
  // A crashed thread waits for the log by itself.
  if (!run_end_.has_crashed) run_catching([] { xlog::stop(); });
  reach(Stage::done);
  release();
}

Status Profiler::record_until_stopped() {
  Schedule schedule(options_.sampling, recorder_.elapsed_ns());
  uint64_t next_chunk = kChunkPeriodNs;
  for (uint64_t now = 0; !run_end_.stop_is_wanted && now < schedule.end(); now = recorder_.elapsed_ns()) {
    const bool has_rotated = now >= schedule.rotation() && dumps_at_work_ == 0 && rotate();
    if (has_rotated) schedule.after_rotation(recorder_.elapsed_ns());
    if (has_rotated || now >= next_chunk || recorder_.has_much_pending() || chunks_wanted_ != chunks_granted_) {
      const Status written = write_chunk();
      if (!written && !series_) return written.error();
      if (series_) series_->report(written, recorder_.files());
      next_chunk = now + kChunkPeriodNs;
    }
    if (series_) generations_.advance(now);
    const uint64_t rotation = schedule.rotation() > now ? schedule.rotation() : now + kThreadScanPeriodNs;
    const uint64_t copy = options_.sampling.keeps_code ? now + kCodeCopyPeriodNs : next_chunk;
    const uint64_t due = std::min({next_chunk, rotation, copy, schedule.end()});
    agent_.outbox.wait(due - std::min(due, recorder_.elapsed_ns()));
    recorder_.drain();
    if (recorder_.has_partial_record()) return Error{"out of memory"};
  }
  return kOk;
}

void Profiler::send_unfinished(bool all, bool is_last) {
  sources_.send_unfinished(all, is_last, [this] { recorder_.drain(); });
}

Status Profiler::write_chunk() {
  const uint64_t wanted = chunks_wanted_;
  send_unfinished(wanted != chunks_granted_);
  sources_.poll();
  losses_.note();
  xlog::keep_files_reachable();
  if (wanted != chunks_granted_) recorder_.release_batches();
  Status written = recorder_.write_chunk();
  if (recorder_.files().paths() != present_file_) publish_file();
  if (pusher_) pusher_->expect(present_file_.recording);
  const std::lock_guard lock(mutex_);
  granted_chunk_ = written;
  if (written && recorder_.files().has_backlog()) {
    granted_chunk_ = Error{"there is no room for the latest samples in " + quote(present_file_.recording)};
  }
  if (std::exchange(chunks_granted_, wanted) != wanted) changed_.notify_all();
  return written;
}

bool Profiler::rotate() {
  send_unfinished(true);
  sources_.poll();
  // So that CPU time stays in its own file.
  clocks_.close_accounts();
  losses_.note();
  recorder_.drain();
  // What was just read may be the crash, which has to be in the last file.
  if (run_end_.has_crashed) return false;
  generations_.before_rotation();
  series_->rotate(recorder_);
  losses_.on_next_file();
  publish_file();
  return true;
}

void Profiler::convert_finished_files() {
  run_catching([&] {
    // A service that keeps failing at its start ends no period.
    const Conversion first = conversion();
    series_->archive().apply_retention({first.output_path, first.recording_path});
  });
  std::string earlier_warnings;
  series_->archive().serve([&](const FilePaths& paths) {
    const Conversion period{paths.recording, paths.output, options_};
    const bool has_output = !run_end_.has_crashed && converter_.convert_period(period, earlier_warnings);
    if (pusher_ && !run_end_.has_crashed) pusher_->add(paths.recording);
    return has_output;
  });
}

void Profiler::push_finished_files() {
  if (pusher_) pusher_->serve();
}

void Profiler::close_series(std::chrono::steady_clock::time_point deadline) {
  if (series_) series_->archive().close(deadline);
  if (!pusher_) return;
  // After the earlier periods, since stores want them in order.
  if (!last_recording_.empty()) pusher_->add(std::exchange(last_recording_, {}));
  pusher_->close();
}

void Profiler::close_recording(Status& status, bool converts) {
  run_catching([&] {
    HOTSEAM_XLOG(info, "sampler",
                 "stopped after " + std::to_string(recorder_.elapsed_ns() / kMillisecond) + " ms" +
                     (converts ? "" : ", for a crash"));
    if (converts) xlog::keep_files_reachable();
    // A source's last messages need room in the ring.
    recorder_.drain();
    // After a crash the recording comes first, and the crashed thread waits for the log.
    sources_.poll();
    losses_.note(converts ? xlog::flush() : 0);
  });
  Status closed = Error{"out of memory"};
  run_catching([&] { closed = recorder_.close(!converts); });
  if (status) status = std::move(closed);
  const OutputFiles& files = recorder_.files();
  if (files.paths() != present_file_) publish_file();
  if (!status) {
    log::warning(status.error().message + ". Profiling has stopped after " +
                 std::to_string(recorder_.elapsed_ns() / kMillisecond) + " ms, and " +
                 (files.has_content() ? quote(files.recording_path()) + " has what was written before"
                                      : std::string("its recording is lost")) +
                 "; the application carries on");
  }
  // Last, since it takes the loader's lock, which the crashed thread may hold. That thread's wait for us is bounded.
  if (!converts) publish_file(&rescued_for_crash_.emplace());
}

Result<Conversion> Profiler::close_and_convert(Status status) {
  const bool converts = run_end_.claim(RunEnd::Cause::normal);
  if (converts) send_unfinished(true, true);
  stop_sampling();
  run_catching([&] { close_recording(status, converts); });
  run_end_.recording_is_closed = true;
  reach(Stage::converting);
  if (!converts) return Error{"the JVM has crashed"};

  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(Converter::kLongestSeconds);
  Result<Conversion> outcome = convert_last_file(status);
  close_series(deadline);
  return outcome;
}

Result<Conversion> Profiler::convert_last_file(const Status& status) {
  const OutputFiles& files = recorder_.files();
  Conversion last = wanted_ ? for_present_file(*wanted_) : conversion();
  const bool is_own_output = last.output_path == files.output_path();
  // A recording that could not be written has no room for its symbols either.
  if (!status && (!files.has_content() || last.output_path == last.recording_path)) return status.error();
  // A recording with the default name is moved beside its output.
  if (options_.file.empty() && !is_own_output) last.recording_path = files.move_beside(last.output_path);
  xlog::flush();
  const bool is_converted = converter_.convert(last, true);
  last_recording_ = last.recording_path;
  if (series_) series_->archive().add_converted(files.paths(), is_converted && is_own_output);
  if (!is_converted) return last.failure();
  if (!status) return status.error();
  return last;
}

void Profiler::stop_sampling() {
  reach(Stage::closing);
  sources_.stop();
  clocks_.stop();
  sampler_.running = false;
  // A handler that was preempted holds back the messages behind its own.
  for (int waited_ms = 0; sampler_.handlers_at_work != 0 && waited_ms < 1000; ++waited_ms) usleep(1000);
}

void Profiler::release() {
  // The crashed thread uses the ring and the tables from outside the gate.
  if (run_end_.cause == RunEnd::Cause::crash) {
    kept_for_crash_ = shared_from_this();
    return;
  }
  while (sampler_.handlers_at_work != 0) usleep(1000);
  sources_.destroy();
  agent_.wipe();
  reach(Stage::released);
}

}  // namespace hotseam::agent
