// Chooses the allocations to sample: each byte has the same chance, whatever came before it.
#pragma once

#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>

namespace hotseam::agent {

// An atomic only in that a race on it is defined.
template <class T>
class Relaxed {
 public:
  T get() const { return value_.load(std::memory_order_relaxed); }
  void set(T value) { value_.store(value, std::memory_order_relaxed); }

 private:
  std::atomic<T> value_;
};

// One thread's bytes until its next sample.
struct alignas(64) Countdown {
  Relaxed<uintptr_t> owner;
  Relaxed<uint64_t> bytes_left;
  Relaxed<uint64_t> random_state;
  // Of the last sample: a new thread may have the thread pointer of one that has ended.
  Relaxed<int> tid;
  Relaxed<uint32_t> samples;
  Relaxed<bool> is_agent_thread;

  // False if the allocation is to be sampled, and then `restart` must follow.
  bool passes(uint64_t size) {
    const uint64_t left = bytes_left.get();
    if (size >= left) return false;
    bytes_left.set(left - size);
    return true;
  }

  void restart(uint64_t interval) {
    if (interval == 0) return bytes_left.set(0);
    const double uniform = static_cast<double>((next_random() >> 11) + 1) * 0x1p-53;
    bytes_left.set(static_cast<uint64_t>(std::min(-std::log(uniform) * static_cast<double>(interval), 0x1p62)) + 1);
  }

  uint64_t next_random() {
    uint64_t bits = random_state.get() + 0x9e3779b97f4a7c15;
    random_state.set(bits);
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }
};

// What a sampled allocation stands for: its size over its chance of being sampled.
inline uint64_t estimated_bytes(uint64_t size, uint64_t interval) {
  if (interval == 0 || size == 0) return size;
  const auto bytes = static_cast<double>(size);
  return std::llround(bytes / -std::expm1(-bytes / static_cast<double>(interval)));
}

// In place of thread-local storage, which in a library that dlopen loads either calls malloc or may not fit.
// Zeroed memory is an empty one.
template <int kBits>
class Countdowns {
 public:
  // Where the thread's countdown nearly always is.
  Countdown& home_of(uintptr_t thread) { return all_[index_of(thread)]; }

  // With no room, it takes another thread's, most likely one that has ended. A countdown that starts again is as good.
  template <class Seed>
  Countdown& find_or_claim(uintptr_t thread, uint64_t interval, Seed seed) {
    Countdown* const home = &home_of(thread);
    Countdown* chosen = nullptr;
    for (Countdown* at = home; at != home + kProbes && chosen == nullptr; ++at) {
      if (at->owner.get() == thread) return *at;
      if (at->owner.get() == 0) chosen = at;
    }
    if (chosen == nullptr) chosen = home + home->next_random() % kProbes;
    chosen->owner.set(thread);
    chosen->random_state.set(chosen->next_random() ^ seed() ^ thread);
    chosen->restart(interval);
    return *chosen;
  }

 private:
  static constexpr size_t kProbes = 8;

  static size_t index_of(uintptr_t thread) { return thread * 0x9e3779b97f4a7c15 >> (64 - kBits); }

  std::array<Countdown, (size_t{1} << kBits) + kProbes> all_;
};

}  // namespace hotseam::agent
