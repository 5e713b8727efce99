#include "analysis/spans/time_kinds.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/thread_states.hpp"

namespace hotseam::spans {
namespace {

// What a frame says about a wait above it.
enum WaitSign : uint8_t {
  kAwaitsIo = 1,
  kSleeps = 2,
  kYields = 4,
  kAwaitsMemory = 8,
  kAtSafepoint = 16,
  kAwaitsNativeLock = 32,
  kAwaitsTimer = 64,
  kAwaitsOperation = 128,
};

constexpr auto kWaitSigns = std::to_array<std::pair<std::string_view, WaitSign>>({
    // A virtual thread parks for all of these.
    {"sun/nio/ch/Poller.poll*", kAwaitsIo},
    {"java/lang/VirtualThread.sleepNanos", kSleeps},
    {"java/lang/VirtualThread.tryYield", kYields},
    {"*::mem_allocate*", kAwaitsMemory},
    {"*::attempt_allocation*", kAwaitsMemory},
    {"*::allocate_new_tlab", kAwaitsMemory},
    {"*PageAllocator::alloc_page*", kAwaitsMemory},
    {"GCLocker::*", kAwaitsMemory},
    {"GC_locker::*", kAwaitsMemory},
    {"JVM_GC", kAwaitsMemory},
    {"SafepointSynchronize::*", kAtSafepoint},
    {"SafepointMechanism::*", kAtSafepoint},
    {"*pthread_mutex_lock", kAwaitsNativeLock},
    {"*pthread_rwlock_*lock", kAwaitsNativeLock},
    {"*PlatformEvent::park*", kAwaitsTimer},
    {"VMThread::execute", kAwaitsOperation},
});

uint8_t wait_signs_of(const Function& function) {
  const std::string name = function.class_name.empty() ? function.name : function.class_name + "." + function.name;
  uint8_t signs = 0;
  for (const auto& [pattern, sign] : kWaitSigns) signs |= matches_pattern(pattern, name) ? sign : 0;
  return signs;
}

}  // namespace

const std::string& label_text(const Profile& profile, const Sample& sample, std::string_view key) {
  const std::optional<recording::Word> word = profile.labels.find_word(std::string(key));
  const recording::Label* label = word ? profile.labels.find(sample.labels, *word) : nullptr;
  return profile.labels.text(label != nullptr ? label->text : 0);
}

TimeKinds::TimeKinds(const Profile& profile, const deopt::Analysis& deopts)
    : profile_(profile), deopts_(deopts), signs_(profile.stacks.size()), starved_surplus_(profile.gc_pauses.size()) {
  std::vector<uint8_t> of_function(profile.functions.size());
  std::ranges::transform(profile.functions, of_function.begin(), wait_signs_of);
  for (uint32_t stack = 1; stack < signs_.size(); ++stack) {
    signs_[stack] = signs_[profile.stacks.parent(stack)];
    for (const Line& line : profile.locations[profile.stacks.key(stack)].lines) {
      signs_[stack] |= of_function[profile.frame_of(line).function];
    }
  }
  for (const Sample& sample : profile.samples) {
    const std::optional<size_t> pause = sample.event == Event::safepoint ? pause_at(sample.time_ns) : std::nullopt;
    if (!pause) continue;
    const bool lacks_core = label_text(profile, sample, kStateKey) == kNoCoreState;
    starved_surplus_[*pause] += (lacks_core ? 1 : -1) * static_cast<double>(sample.amount);
  }
}

std::optional<size_t> TimeKinds::pause_at(uint64_t time_ns) const {
  const std::vector<recording::GcPause>& pauses = profile_.gc_pauses;
  const auto next = std::ranges::upper_bound(pauses, time_ns, {}, &recording::GcPause::start_ns);
  if (next == pauses.begin() || time_ns - (next - 1)->start_ns > (next - 1)->duration_ns) return std::nullopt;
  return next - 1 - pauses.begin();
}

Kind TimeKinds::of_waiting(const Sample& sample, const std::string& state) const {
  const uint8_t signs = signs_[sample.stack];
  if ((signs & kAwaitsMemory) != 0) return Kind::gc;
  if (state == kNoCoreState || (signs & kYields) != 0) return Kind::no_core;
  if ((signs & (kAtSafepoint | kAwaitsOperation)) != 0) return Kind::safepoint;
  if (state == kIoState || (signs & kAwaitsIo) != 0) return Kind::io;
  if (state == kSleepingState || (signs & kSleeps) != 0) return Kind::sleep;
  // With no blocker, a thread parks only to let time pass.
  if (state == kParkedState) return label_text(profile_, sample, kClassKey).empty() ? Kind::sleep : Kind::lock;
  const bool is_native_lock = state == kNativeWaitState && (signs & kAwaitsNativeLock) != 0;
  return state == kMonitorState || state == kWaitingState || is_native_lock ? Kind::lock : Kind::unknown;
}

Kind TimeKinds::of(uint32_t index) const {
  const Sample& sample = profile_.samples[index];
  const std::string& state = label_text(profile_, sample, kStateKey);
  if (state == kRunningState) return deopts_.site_of_span_sample.contains(index) ? Kind::deopt : Kind::cpu;
  const Kind own = of_waiting(sample, state);
  // A thread whose sleep ends during a pause still counts as sleeping, but has left its timer.
  const bool is_unaffected = own == Kind::io || (own == Kind::sleep && (signs_[sample.stack] & kAwaitsTimer) != 0);
  const std::optional<size_t> number = pause_at(sample.time_ns);
  if (!number || is_unaffected) return own;
  const recording::GcPause& pause = profile_.gc_pauses[*number];
  if (sample.time_ns - pause.start_ns >= pause.reaching_ns) return pause.collects ? Kind::gc : Kind::safepoint;
  // A thread that has no core is late through no fault of its code.
  return starved_surplus_[*number] > 0 ? Kind::no_core : Kind::safepoint;
}

Kind TimeKinds::of_holder(const Sample& sample) const {
  const std::string& state = label_text(profile_, sample, kStateKey);
  return state == kRunningState ? Kind::cpu : of_waiting(sample, state);
}

}  // namespace hotseam::spans
