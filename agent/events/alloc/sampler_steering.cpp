#include "agent/events/alloc/sampler_steering.hpp"

#include "agent/signal/thread_clock.hpp"
#include "agent/support/jvmti_helpers.hpp"
#include "hotspot/threads/thread_layout_reader.hpp"

namespace hotseam::agent {
namespace {

// Virtual threads share this state with their carrier, as they share its allocation buffer.
struct SteeredThread {
  uint64_t run;
  uint64_t allocated;  // at the end of its last callback, or UINT64_MAX if that is not known
  SamplePoints points;
};
constinit thread_local SteeredThread t_steered{};

}  // namespace

void SamplerSteering::begin_run(uint64_t interval) {
  interval_ = interval;
  first_points_.seed(monotonic_ns());
  ++run_;
  const std::lock_guard lock(mutex_);
  allocated_before_run_.clear();
}

void SamplerSteering::restart_threads(jvmtiEnv* jvmti, JNIEnv* jni) {
  for_each_java_thread(jvmti, jni, [&](jthread thread) { restart_thread(jni, thread); });
  own_sampler(jni).call_back_at_once();
}

void SamplerSteering::restart_thread(JNIEnv* jni, jthread thread) {
  const unwind::Address address = hotspot::java_thread_of(jni, thread);
  if (address == 0) return;
  const hotspot::ThreadHeapSampler sampler(layout_, address);
  const uint64_t distance = sampler.distance();
  const std::optional<hotspot::AllocationState> state = sampler.state();
  // The thread may have ended meanwhile, and its memory been freed.
  if (hotspot::java_thread_of(jni, thread) != address) return;
  sampler.clear_distance(distance);
  const std::lock_guard lock(mutex_);
  if (state) allocated_before_run_[address] = state->allocated;
}

// UINT64_MAX if it is not known.
uint64_t SamplerSteering::take_allocated_before_run(JNIEnv* jni) {
  const std::lock_guard lock(mutex_);
  const auto entry = allocated_before_run_.extract(thread_of(jni));
  return entry ? entry.mapped() : UINT64_MAX;
}

SamplerSteering::Samples SamplerSteering::count(JNIEnv* jni, uint64_t size) {
  SteeredThread& thread = t_steered;
  if (thread.run != run_) {
    thread.run = run_;
    thread.allocated = take_allocated_before_run(jni);
    thread.points.start(interval_, first_points_.next());
  }
  // The bytes allocated between the last callback and this object. The JVM's count restarts when a native thread
  // attaches again.
  const auto unseen_in = [&](const std::optional<hotspot::AllocationState>& now) -> uint64_t {
    const uint64_t before_object = now && now->allocated >= size ? now->allocated - size : 0;
    return before_object - std::min(before_object, thread.allocated);
  };
  const std::optional<hotspot::AllocationState> now = own_sampler(jni).state();
  uint64_t unseen = unseen_in(now);
  // While a collection retires the thread's buffer, the JVM briefly counts that buffer twice.
  if (!now || unseen > thread.points.bytes_without_sample()) unseen = unseen_in(settled_state(jni));
  const uint64_t unreported = thread.points.skip(unseen) * interval_;
  return {thread.points.count(size).value_or(0), unreported};
}

void SamplerSteering::ask_for_next(JNIEnv* jni) const {
  SteeredThread& thread = t_steered;
  std::optional<hotspot::AllocationState> now = own_sampler(jni).state();
  if (!now) now = settled_state(jni);
  thread.allocated = now ? now->allocated : UINT64_MAX;
  // Otherwise the distance stays 0, and the next allocation calls back.
  if (now) own_sampler(jni).call_back_within(thread.points.bytes_without_sample(), *now);
}

std::optional<hotspot::AllocationState> SamplerSteering::settled_state(JNIEnv* jni) const {
  // Any call that enters the JVM waits for a collection's work on this thread.
  jni->DeleteLocalRef(jni->ExceptionOccurred());
  return own_sampler(jni).state();
}

}  // namespace hotseam::agent
