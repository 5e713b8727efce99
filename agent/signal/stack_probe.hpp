// How another thread asks one that is running for its stack. The signal comes a little later, so the stack is taken
// only if a word in the JVM is still as it was, such as the owner of a lock.
#pragma once

#include <array>
#include <atomic>

#include "base/stack.hpp"
#include "unwind/common/module.hpp"

namespace hotseam::agent {

struct StackProbe {
  // What its state is when that is not the tid of the thread that is asked.
  static constexpr int kFree = 0, kBeingSet = -1, kBeingAnswered = -2, kAnswered = -3;

  unwind::Address word;
  uint32_t expected;

  uint64_t virtual_thread;
  WalkEnd end;
  uint32_t site_count;
  std::array<unwind::Id, 2048> sites;
};

struct StackProbes {
  static constexpr size_t kCount = 32;

  std::array<std::atomic<int>, kCount> states;
  std::array<StackProbe, kCount> probes;
};

}  // namespace hotseam::agent
