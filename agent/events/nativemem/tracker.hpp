// What the hooks do with sampled allocations and their frees. None of it calls malloc or locks, errno is preserved, and
// it needs little of the thread's stack.
#pragma once

#include <string_view>

#include "agent/events/nativemem/countdown.hpp"
#include "agent/events/nativemem/live_table.hpp"
#include "agent/signal/stack_sender.hpp"
#include "agent/signal/writer_wait.hpp"

namespace hotseam::agent {

// It lasts as long as the process, since a library may keep the address of a hook. It starts as zeroed pages.
struct MallocTables {
  using Blocks = LiveTable<16, 3>;

  alignas(4096) Countdowns<12> countdowns;
  Blocks blocks;
};

class MallocTracker {
 public:
  using Place = MallocTables::Blocks::Place;

  struct Counts {
    std::atomic<uint64_t> dropped, untracked, unseen_frees, postponed_frees;
  };

  MallocTracker(Sampler& sampler, MallocTables& tables) : sampler_(sampler), tables_(tables) {}

  void start(uint64_t interval, bool tracks_frees);
  void stop() { is_on_ = false; }
  // Returns the tables' pages to the system. No hook may be inside a Gate.
  void wipe();
  // On the writer's thread.
  void poll();

  struct Choice {
    Countdown* thread = nullptr;  // null if the allocation is not to be sampled
    uint64_t bytes = 0;           // that it stands for
  };
  Choice choose(uint64_t size);
  // Before the block is handed to `caller`.
  void allocated(Choice choice, uintptr_t block, std::string_view function, const unwind::Frame& caller);
  // Before the block is handed to the allocator.
  void freeing(uintptr_t block);
  // Gives function(block, size), which is realloc.
  uintptr_t resize(uintptr_t (*function)(uintptr_t, uintptr_t, uintptr_t), uintptr_t block, uint64_t size);

  const Counts& counts() const { return counts_; }

 private:
  bool is_application_thread(Countdown& thread, int tid);
  uint64_t track(uintptr_t block);
  void send_freed(Place place);
  void send_postponed_frees();

  Sampler& sampler_;
  MallocTables& tables_;
  std::atomic<uint64_t> interval_ = 0;
  std::atomic<bool> tracks_frees_ = false;
  std::atomic<bool> is_on_ = false;
  FirstPoints first_points_;
  WriterWait writer_;
  Counts counts_{};
};

}  // namespace hotseam::agent
