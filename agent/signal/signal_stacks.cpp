#include "agent/signal/signal_stacks.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <deque>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "agent/signal/vm_thread_finder.hpp"
#include "agent/support/private_heap.hpp"

namespace hotseam::agent {
namespace {

using unwind::Address;

class SignalStacks {
 public:
  Address stack_of(int tid) {
    const std::lock_guard lock(mutex_);
    if (const auto known = by_tid_.find(tid); known != by_tid_.end()) return known->second;
    reclaim_ended(2);
    if (free_.empty()) map_more();
    if (free_.empty()) return 0;
    const Address stack = by_tid_[tid] = free_.back();
    free_.pop_back();
    return stack;
  }

  void expect_end(int tid) {
    const std::lock_guard lock(mutex_);
    run_end_.push_back(tid);
  }

  void reclaim_all() {
    const std::lock_guard lock(mutex_);
    run_end_.clear();
    for (const auto& [tid, stack] : by_tid_) run_end_.push_back(tid);
    reclaim_ended(run_end_.size());
    run_end_.clear();
  }

 private:
  // They have no guard pages, since each would take two of the mappings that the process may have.
  static constexpr size_t kStacksInMapping = 32;

  void map_more() {
    free_.reserve(by_tid_.size() + kStacksInMapping);
    const auto start = reinterpret_cast<Address>(zeroed_pages(kStacksInMapping * kSignalStackSize));
    for (size_t i = 0; start != 0 && i < kStacksInMapping; ++i) free_.push_back(start + i * kSignalStackSize);
  }

  void reclaim_ended(size_t most) {
    for (size_t looks = std::min(most, run_end_.size()); looks > 0; --looks) {
      const int tid = run_end_.front();
      if (is_alive(tid)) {
        run_end_.push_back(tid);
      } else if (const auto node = by_tid_.extract(tid)) {
        if (free_.size() >= kStacksInMapping) zero_pages(reinterpret_cast<void*>(node.mapped()), kSignalStackSize);
        free_.push_back(node.mapped());
      }
      run_end_.pop_front();
    }
  }

  std::mutex mutex_;
  std::unordered_map<int, Address> by_tid_;
  std::deque<int> run_end_;
  std::vector<Address> free_;
};

// Never destroyed, since threads go on while the process exits.
SignalStacks& signal_stacks() {
  static auto* stacks = new SignalStacks;
  return *stacks;
}

}  // namespace

Address signal_stack_of(int tid) {
  return signal_stacks().stack_of(tid);
}

void use_signal_stack(Address stack) {
  stack_t present{};
  const stack_t ours{reinterpret_cast<void*>(stack), 0, kSignalStackSize};
  if (stack != 0 && sigaltstack(nullptr, &present) == 0 && present.ss_size == 0) sigaltstack(&ours, nullptr);
}

void expect_end_of_signal_stack(int tid) {
  signal_stacks().expect_end(tid);
}

void reclaim_signal_stacks() {
  signal_stacks().reclaim_all();
}

bool has_room_for_a_signal(int tid, const unwind::ProcessMemory& usual_memory) {
  constexpr Address kPageBytes = 4096;
  constexpr Address kRoomyStack = 64 * 1024;
  // The C library keeps that list at the top of the thread's stack, and a guard page below the bottom.
  const Address top = robust_list_of(tid) & ~(kPageBytes - 1);
  if (top == 0 || tid == getpid()) return true;
  // This read of a guard page makes no fault, but a sandbox may refuse it.
  auto memory = unwind::ProcessMemory::through_kernel();
  if (!unwind::read_word(memory, top)) memory = usual_memory;
  Address bottom = top;
  while (top - bottom < kRoomyStack && unwind::read_word(memory, bottom - kPageBytes)) bottom -= kPageBytes;
  std::array<char, unwind::kSignalFrameSize> lowest{};
  if (top - bottom == kRoomyStack || !memory.copy(bottom, lowest.data(), lowest.size())) return true;
  return std::all_of(lowest.begin(), lowest.end(), [](char byte) { return byte == 0; });
}

bool is_alive(int tid) {
  return unwind::system_call(SYS_tgkill, getpid(), tid, 0) != -ESRCH;
}

}  // namespace hotseam::agent
