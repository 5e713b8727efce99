#pragma once

#include <condition_variable>

#include "agent/cpu_clocks.hpp"
#include "agent/crash_handler.hpp"
#include "agent/recorder.hpp"

namespace hotseam::agent {

// One run of profiling, from the first signal to the finished output. It is never destroyed: signals and the JVM's
// threads may use it until the process is gone.
class Profiler {
 public:
  static Result<Profiler*> start(const Options& options, const hotspot::VmLayout& vm);

  // Stops sampling and makes the output, waiting a bounded time. Any thread may call it, any number of times.
  void finish();

  void start_sources(JavaVM* vm, const hotspot::VmStructs& structs);
  void on_vm_ready(JNIEnv* jni);

  // False in a forked child.
  bool is_own_process() const;

  Ending& ending() { return ending_; }
  Sampler& sampler() { return sampler_; }
  Recorder& recorder() { return recorder_; }
  StubNames& stub_names() { return stub_names_; }

 private:
  enum class Stage : uint8_t { recording, converting, done };

  Profiler(Options options, const hotspot::VmLayout& vm, SamplerTables& tables, std::span<uint64_t> ring,
           OutputFiles files, const CpuClocks::Kind& clock_kind);

  Status begin();
  template <void (Profiler::*kRoutine)()>
  Status start_thread(const char* name);
  void record();
  void watch_threads();
  Status record_until_stopped();
  void stop_sampling();
  void note_degradations(uint64_t stuck_log_lines = 0);
  void reach(Stage stage);

  Options options_;
  int signal_;
  int pid_;
  Outbox outbox_;
  Sampler sampler_;
  StubNames stub_names_;
  Recorder recorder_;
  CpuClocks clocks_;
  std::mutex sources_mutex_;
  EventSources sources_;
  bool sources_are_stopped_ = false;

  Ending ending_;
  std::mutex mutex_;
  std::condition_variable stage_changed_;
  Stage stage_ = Stage::recording;
  bool gave_up_ = false;
};

}  // namespace hotseam::agent
