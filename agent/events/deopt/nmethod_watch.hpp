#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <span>

#include "unwind/common/memory.hpp"

namespace hotseam::agent {

// The nmethods that the JVM invalidates without writing to their code, and that have to be polled: those for on-stack
// replacement, or those that a CodeScan has found. It is lock-free. The thread that takes an nmethod out reports it.
class NmethodWatch {
 public:
  using Address = unwind::Address;

  // False if there is no room.
  bool add(Address nmethod) {
    if (std::atomic<Address>* entry = find(nmethod)) {
      *entry = nmethod;
      return true;
    }
    for (size_t i = 0; i < entries_.size(); ++i) {
      Address free = 0;
      if (!entries_[i].compare_exchange_strong(free, nmethod)) continue;
      for (size_t used = used_; used <= i && !used_.compare_exchange_weak(used, i + 1);) continue;
      return true;
    }
    return false;
  }

  // The newest nmethod is added whatever it is, as it is not filled in yet. Gives the one before it, or 0.
  Address replace_newest(Address nmethod) { return newest_.exchange(nmethod); }

  bool has(Address nmethod) { return find(nmethod) != nullptr; }

  bool take(Address nmethod) {
    std::atomic<Address>* entry = find(nmethod);
    if (entry == nullptr) return false;
    Address value = *entry;
    while ((value & ~kMarks) == nmethod) {
      if (entry->compare_exchange_weak(value, 0)) return true;
    }
    return false;
  }

  // Notes that it was invalid before the next InvalidationCause began, so that it is not attributed to that one.
  void mark_old(Address nmethod) { mark(nmethod, kOld); }

  // Notes that a poll found it invalid, and tells whether an earlier poll did. This does not make it old, since its
  // invalidator may be just about to report it.
  bool is_seen_again(Address nmethod) { return mark(nmethod, kSeen); }

  // Calls visit(nmethod, is_old).
  template <class Visitor>
  void for_each(Visitor visit) {
    for (const std::atomic<Address>& entry : used()) {
      if (const Address value = entry.load(std::memory_order_relaxed)) visit(value & ~kMarks, (value & kOld) != 0);
    }
  }

  // Forgets what has been freed. The newest is spared.
  template <class Predicate>
  void drop_if(Predicate is_gone) {
    for (std::atomic<Address>& entry : used()) {
      Address value = entry;
      if (value != 0 && is_gone(value & ~kMarks) && (value & ~kMarks) != newest_)
        entry.compare_exchange_strong(value, 0);
    }
  }

  void clear() {
    for (std::atomic<Address>& entry : used()) entry = 0;
  }

  // Where a thread keeps the pc of its trap while that is under way. Such a trap may be what invalidated an nmethod.
  std::atomic<Address>& trap_slot(Address thread) { return traps_[mix(0, thread) % traps_.size()].pc; }
  bool has_trap_in(unwind::AddressRange code) const {
    return std::any_of(traps_.begin(), traps_.end(), [&](const Trap& trap) { return code.contains(trap.pc); });
  }

 private:
  static constexpr Address kOld = 1;
  static constexpr Address kSeen = 2;
  static constexpr Address kMarks = kOld | kSeen;

  struct alignas(64) Trap {
    std::atomic<Address> pc;
  };

  std::span<std::atomic<Address>> used() { return {entries_.data(), used_}; }

  // Whether it had the mark already.
  bool mark(Address nmethod, Address bit) {
    std::atomic<Address>* entry = find(nmethod);
    if (entry == nullptr) return false;
    Address value = *entry;
    while ((value & ~kMarks) == nmethod && !entry->compare_exchange_weak(value, value | bit)) continue;
    return (value & ~kMarks) == nmethod && (value & bit) != 0;
  }

  std::atomic<Address>* find(Address nmethod) {
    for (std::atomic<Address>& entry : used()) {
      if ((entry.load(std::memory_order_relaxed) & ~kMarks) == nmethod) return &entry;
    }
    return nullptr;
  }

  std::array<std::atomic<Address>, 4096> entries_{};
  std::atomic<size_t> used_ = 0;
  std::atomic<Address> newest_ = 0;
  std::array<Trap, 256> traps_{};
};

}  // namespace hotseam::agent
