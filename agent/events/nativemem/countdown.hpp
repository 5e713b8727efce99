// Counts down the bytes to each thread's next sample of native memory.
#pragma once

#include <array>

#include "agent/events/sample_points.hpp"

namespace hotseam::agent {

// A new thread may have the thread pointer of one that has ended, and then goes on with its points.
struct alignas(64) Countdown {
  Relaxed<uintptr_t> owner;
  SamplePoints points;
  Relaxed<int> tid;  // of the last sample
  Relaxed<uint32_t> samples;
  Relaxed<bool> is_agent_thread;
};

// A table by thread pointer. It replaces thread-local storage, which in a library loaded by dlopen either calls malloc
// or may not fit. Zeroed memory is an empty table.
template <int kBits>
class Countdowns {
 public:
  // Where the thread's countdown nearly always is.
  Countdown& first_slot_of(uintptr_t thread) { return all_[index_of(thread)]; }

  // If there is no room, it takes another thread's slot, most likely of one that has ended. Restarting a countdown adds
  // no bias.
  Countdown& find_or_claim(uintptr_t thread, uint64_t interval, FirstPoints& first_points) {
    Countdown* const home = &first_slot_of(thread);
    Countdown* chosen = nullptr;
    for (Countdown* at = home; at != home + kProbes && chosen == nullptr; ++at) {
      if (at->owner.get() == thread) return *at;
      if (at->owner.get() == 0) chosen = at;
    }
    if (chosen == nullptr) chosen = home + home->points.next_random() % kProbes;
    chosen->owner.set(thread);
    chosen->points.start(interval, first_points.next());
    return *chosen;
  }

 private:
  static constexpr size_t kProbes = 8;

  static size_t index_of(uintptr_t thread) { return thread * 0x9e3779b97f4a7c15 >> (64 - kBits); }

  std::array<Countdown, (size_t{1} << kBits) + kProbes> all_;
};

}  // namespace hotseam::agent
