// Decides which of the JVM's callbacks are samples, and when the next callback comes.
#pragma once

#include <jvmti.h>

#include <mutex>
#include <unordered_map>

#include "agent/events/sample_points.hpp"
#include "hotspot/heap/heap_sampler.hpp"

namespace hotseam::agent {

// Only one may exist, since it keeps state in thread-local storage.
class SamplerSteering {
 public:
  // `jni_env` is the offset of a JNIEnv in its thread.
  SamplerSteering(const hotspot::HeapSamplerLayout& layout, hotspot::Offset jni_env)
      : layout_(layout), jni_env_(jni_env) {}

  const hotspot::HeapSamplerLayout& layout() const { return layout_; }

  // Before the callbacks are turned on.
  void begin_run(uint64_t interval);
  // After the callbacks are on: clears the distances to the next sample that existing threads have from before the run.
  // Only the current thread can safely be made to call back before its allocation buffer is used up.
  void restart_threads(jvmtiEnv* jvmti, JNIEnv* jni);

  // The bytes that samples stand for, or 0 if there is none.
  struct Samples {
    uint64_t of_object;
    uint64_t unreported;  // since the last callback, among allocations for which the JVM made none
  };
  // Each callback starts with this.
  Samples count(JNIEnv* jni, uint64_t size);
  // Each callback ends with this. What the callback itself has allocated is not counted.
  void ask_for_next(JNIEnv* jni) const;

 private:
  unwind::Address thread_of(JNIEnv* jni) const { return reinterpret_cast<unwind::Address>(jni) - jni_env_; }
  hotspot::ThreadHeapSampler own_sampler(JNIEnv* jni) const { return {layout_, thread_of(jni)}; }
  void restart_thread(JNIEnv* jni, jthread thread);
  uint64_t take_allocated_before_run(JNIEnv* jni);
  std::optional<hotspot::AllocationState> settled_state(JNIEnv* jni) const;

  const hotspot::HeapSamplerLayout layout_;
  const hotspot::Offset jni_env_;
  std::atomic<uint64_t> run_ = 0;
  std::atomic<uint64_t> interval_ = 0;
  FirstPoints first_points_;
  std::mutex mutex_;
  std::unordered_map<unwind::Address, uint64_t> allocated_before_run_;  // by thread, until its first callback
};

}  // namespace hotseam::agent
