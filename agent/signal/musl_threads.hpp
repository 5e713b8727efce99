#pragma once

#include <pthread.h>

#include <optional>

#include "base/thread_id.hpp"
#include "unwind/process_memory.hpp"

namespace hotseam::agent {

// Reads another thread's thread-specific data under musl. Its pthread structs form a ring. Each begins with its own
// address, and has the thread's id and a pointer to the data.
class MuslThreads {
 public:
  using Address = unwind::Address;

  // Finds those fields in the struct of the current thread, whose value for `key` is not null.
  static std::optional<MuslThreads> measure(const unwind::ProcessMemory& memory, pthread_key_t key) {
    constexpr Address kStructSize = 200;
    const auto own = reinterpret_cast<Address>(pthread_getspecific(key));
    const Address self = pthread_self();
    MuslThreads threads(key * sizeof own);
    const auto word = [&](Address place) { return unwind::read_word(memory, place).value_or(0); };
    // Backwards, so that the first match of each counts.
    for (Address at = kStructSize; at > 0 && own != 0; at -= sizeof own) {
      const Address value = word(self + at);
      if (value == 0) continue;
      if (static_cast<int>(value) == own_tid()) threads.tid_ = at;
      if (value != self && word(value) == value) threads.neighbour_ = at;
      if (word(value + threads.slot_) == own) threads.data_ = at;
    }
    return threads.tid_ != 0 && threads.neighbour_ != 0 && threads.data_ != 0 ? std::optional(threads) : std::nullopt;
  }

  // 0 if the thread is not found. Threads come and go meanwhile, so the result is a guess.
  Address value_in(const unwind::ProcessMemory& memory, int tid) const {
    unwind::Reads in(memory);
    const Address start = pthread_self();
    Address thread = start;
    for (int i = 0; i < kLongestRing && in.ok(); ++i) {
      if (in.i32(thread + tid_) == tid) return in.word(in.word(thread + data_) + slot_);
      thread = in.word(thread + neighbour_);
      if (thread == start) break;
    }
    return 0;
  }

 private:
  static constexpr int kLongestRing = 1 << 20;

  explicit MuslThreads(Address slot) : slot_(slot) {}

  Address slot_;  // in the data
  Address tid_ = 0;
  Address neighbour_ = 0;
  Address data_ = 0;
};

}  // namespace hotseam::agent
