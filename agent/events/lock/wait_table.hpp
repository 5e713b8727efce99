#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "hotspot/threads/waiter_reader.hpp"

namespace hotseam::agent {

enum class WaitKind : uint8_t {
  // Timed waits: hooks report when they begin and end.
  monitor,
  park,
  acquire,  // StampedLock's slow path, with the parks in it
  // Watched waits: the thread must be polled to see whether it is waiting for the lock.
  notify,      // in Object.wait; becomes a timed wait if the JVM recorded when it was notified
  reentry,     // woken in Object.wait; or waiting or blocked since before the run
  signal,      // in Condition.await
  found_park,  // parked on a lock since before the run
};

constexpr bool is_timed(WaitKind kind) {
  return kind <= WaitKind::acquire;
}

constexpr bool is_for_monitor(WaitKind kind) {
  return kind == WaitKind::monitor || kind == WaitKind::notify || kind == WaitKind::reentry;
}

struct OpenWait {
  WaitKind kind = WaitKind::monitor;
  hotspot::Waiter waiter;
  int tid = 0;            // of a platform thread
  uint64_t since_ns = 0;  // where the part that has no sample yet begins
  std::string label;      // empty if it can be read from the thread
  uint64_t serial = 0;    // the table sets it, and never repeats one
};

// The waits that are going on, by the Java thread's id, since a virtual thread may end its wait on another carrier. A
// thread has at most one for a monitor and one for another lock: it can meet a monitor on its way into a park.
// Nothing that calls the JVM runs under the table's locks.
class WaitTable {
 public:
  // Gives the wait that it replaces, or the new one if that is refused. A wait that began before the run replaces none.
  std::optional<OpenWait> open(OpenWait wait, bool replaces = true) {
    const uint64_t key = key_of(wait.waiter.id, wait.kind);
    Shard& shard = shard_of(key);
    const std::lock_guard lock(shard.mutex);
    const auto timed = shard.timed.find(key);
    const bool has_timed = timed != shard.timed.end();
    if (has_timed && timed->second.kind == WaitKind::acquire) return wait;
    if (!replaces && (has_timed || shard.watched.contains(key))) return wait;
    std::optional<OpenWait> earlier = take(has_timed ? shard.timed : shard.watched, key);
    wait.serial = ++shard.serials * kShards + key % kShards;
    shard.of(wait.kind).emplace(key, std::move(wait));
    return earlier;
  }

  // Removes and gives the thread's timed wait of that kind, or else its watched one.
  std::optional<OpenWait> close(uint64_t thread_id, WaitKind kind) {
    const uint64_t key = key_of(thread_id, kind);
    Shard& shard = shard_of(key);
    const std::lock_guard lock(shard.mutex);
    const auto timed = shard.timed.find(key);
    return take(timed != shard.timed.end() && timed->second.kind == kind ? shard.timed : shard.watched, key);
  }

  // The next four functions take a copy of a wait. The wait itself may have ended since.
  bool is_open(const OpenWait& copy) {
    return if_open(copy, [](Shard&, auto) {});
  }

  // Gives where the part that has no sample began. The rest begins at `now_ns`.
  std::optional<uint64_t> take_so_far(const OpenWait& copy, uint64_t now_ns) {
    std::optional<uint64_t> since_ns;
    if_open(copy, [&](Shard&, auto found) { since_ns = std::exchange(found->second.since_ns, now_ns); });
    return since_ns;
  }

  // Makes a watched wait a timed one for a monitor.
  void time_from(const OpenWait& copy, uint64_t since_ns) {
    if_open(copy, [&](Shard& shard, auto found) {
      auto node = shard.watched.extract(found);
      node.mapped().kind = WaitKind::monitor;
      node.mapped().since_ns = since_ns;
      shard.timed.insert(std::move(node));
    });
  }

  bool remove(const OpenWait& copy) {
    return if_open(copy, [&](Shard& shard, auto found) { shard.of(copy.kind).erase(found); });
  }

  // `visit` must be quick.
  template <class Visitor>
  void for_each(bool timed, Visitor visit) {
    for (Shard& shard : shards_) {
      const std::lock_guard lock(shard.mutex);
      for (const auto& [key, wait] : timed ? shard.timed : shard.watched) visit(wait);
    }
  }

  // Calls `visit` for each wait that was there.
  template <class Visitor>
  void clear(Visitor visit) {
    for (Shard& shard : shards_) {
      const std::lock_guard lock(shard.mutex);
      for (Waits* waits : {&shard.timed, &shard.watched}) {
        for (const auto& [key, wait] : std::exchange(*waits, {})) visit(wait);
      }
    }
  }

 private:
  static constexpr uint64_t kShards = 61;
  using Waits = std::unordered_map<uint64_t, OpenWait>;

  struct alignas(64) Shard {
    std::mutex mutex;
    uint64_t serials = 0;
    Waits timed, watched;

    Waits& of(WaitKind kind) { return is_timed(kind) ? timed : watched; }
  };

  static uint64_t key_of(uint64_t thread_id, WaitKind kind) { return thread_id * 2 + (is_for_monitor(kind) ? 0 : 1); }
  Shard& shard_of(uint64_t key) { return shards_[key % kShards]; }

  static std::optional<OpenWait> take(Waits& waits, uint64_t key) {
    auto node = waits.extract(key);
    return node ? std::optional(std::move(node.mapped())) : std::nullopt;
  }

  template <class Action>
  bool if_open(const OpenWait& copy, Action act) {
    const uint64_t key = key_of(copy.waiter.id, copy.kind);
    Shard& shard = shard_of(key);
    const std::lock_guard lock(shard.mutex);
    const auto found = shard.of(copy.kind).find(key);
    if (found == shard.of(copy.kind).end() || found->second.serial != copy.serial) return false;
    act(shard, found);
    return true;
  }

  std::array<Shard, kShards> shards_;
};

}  // namespace hotseam::agent
