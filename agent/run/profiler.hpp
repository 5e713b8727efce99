#pragma once

#include <chrono>
#include <condition_variable>

#include "agent/clocks/cpu_clocks.hpp"
#include "agent/files/pusher.hpp"
#include "agent/record/file_series.hpp"
#include "agent/record/generations.hpp"
#include "agent/record/sampling_losses.hpp"
#include "agent/run/agent_state.hpp"
#include "agent/run/running_sources.hpp"

namespace hotseam::agent {

// One run of profiling, from the first signal to the finished output. Its threads own it, so it goes when they do.
class Profiler : public std::enable_shared_from_this<Profiler> {
 public:
  // An earlier run must have been released. After a failure, the caller stops the log. A launch leaves out what it
  // cannot do, and warns; an attach fails instead.
  static Result<std::shared_ptr<Profiler>> start(AgentState& agent, Options options, bool is_launch);
  void start_sources(bool vm_is_live);
  void on_vm_ready(JNIEnv* jni);

  // Each of these waits a bounded time.
  // Converts what has been recorded so far. Gives what was done, as the files may have moved.
  Result<Conversion> dump(const Conversion& wanted);
  // Stops sampling and makes the output. Gives what was done, as the recording may have moved.
  Result<Conversion> stop(const Conversion& wanted);
  // The same with the run's own output, when the process ends. Any thread may call it, any number of times.
  void finish();
  // For a run that is ending: true once the next may start.
  bool await_release();

  bool is_recording();
  // The conversion that the run was started with, for its present file.
  Conversion conversion() const;
  Recorder& recorder() { return recorder_; }

 private:
  enum class Stage : uint8_t { recording, closing, converting, done, released };

  Profiler(AgentState& agent, Options options, OutputFiles files, std::unique_ptr<FileSeries> series,
           const ClockKind& clock_kind);

  Status begin();
  Status start_thread(const char* name, void (Profiler::*routine)());
  void publish_file(const RescuedFiles* rescued = nullptr);
  void watch_threads();
  void record();
  Status record_until_stopped();
  void send_unfinished(bool all, bool is_last = false);
  Status write_chunk();
  bool rotate();
  void convert_finished_files();
  void push_finished_files();
  Result<Conversion> close_and_convert(Status status);
  void close_recording(Status& status, bool converts);
  Result<Conversion> convert_last_file(const Status& status);
  void close_series(std::chrono::steady_clock::time_point deadline);
  void stop_sampling();
  void release();

  void reach(Stage stage);
  bool await(Stage stage, std::chrono::nanoseconds longest);
  bool await_output();
  bool ask_to_stop(const Conversion* wanted);
  Conversion for_present_file(Conversion wanted) const;
  Error timeout_error() const;

  AgentState& agent_;
  Sampler& sampler_;
  RunEnd& run_end_;
  const Options options_;
  const Converter converter_;
  Recorder recorder_;
  CpuClocks clocks_;
  RunningSources sources_;
  SamplingLosses losses_;
  const std::unique_ptr<FileSeries> series_;  // null without loop=
  std::optional<Pusher> pusher_;
  std::string last_recording_;  // from its conversion until it is pushed
  Generations generations_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Stage stage_ = Stage::recording;
  std::atomic<uint64_t> chunks_wanted_{0};
  uint64_t chunks_granted_ = 0;
  Status granted_chunk_ = kOk;
  std::atomic<int> dumps_at_work_{0};                    // a loop does not rotate during a dump
  FilePaths present_file_;                               // only the writer changes it
  std::optional<Conversion> wanted_;                     // from Stage::closing on, only the writer uses it
  Result<Conversion> outcome_ = Error{"out of memory"};  // settled at Stage::done
  std::atomic<bool> gave_up_{false};
  std::shared_ptr<Profiler> kept_for_crash_;
  std::optional<RescuedFiles> rescued_for_crash_;
};

}  // namespace hotseam::agent
