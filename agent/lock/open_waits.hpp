#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <span>

namespace hotseam::agent {

// When each waiting thread began to wait. It goes by the Java thread's id, since a virtual thread may end its wait on
// another carrier. Only a key's own thread opens and closes it. Zeroed slots are free.
class OpenWaits {
 public:
  struct Slot {
    std::atomic<uint64_t> key;
    std::atomic<uint64_t> since_ns;
  };

  // Their number is a power of two.
  explicit OpenWaits(std::span<Slot> slots) : slots_(slots) {}

  // False if there is no room. No key is 0.
  bool open(uint64_t key, uint64_t now_ns) {
    for (int probe = 0; probe < kProbes; ++probe) {
      Slot& slot = slot_of(key, probe);
      uint64_t owner = 0;
      if (!slot.key.compare_exchange_strong(owner, key) && owner != key) continue;
      slot.since_ns.store(now_ns, std::memory_order_relaxed);
      return true;
    }
    return false;
  }

  // When it was opened, or 0.
  uint64_t close(uint64_t key) {
    for (int probe = 0; probe < kProbes; ++probe) {
      Slot& slot = slot_of(key, probe);
      if (slot.key.load(std::memory_order_relaxed) != key) continue;
      const uint64_t since_ns = slot.since_ns.load(std::memory_order_relaxed);
      slot.key.store(0, std::memory_order_release);
      return since_ns;
    }
    return 0;
  }

  size_t count_opened_between(uint64_t from_ns, uint64_t to_ns) const {
    return std::count_if(slots_.begin(), slots_.end(), [&](const Slot& slot) {
      return slot.key != 0 && slot.since_ns >= from_ns && slot.since_ns <= to_ns;
    });
  }

 private:
  static constexpr int kProbes = 20;

  // Ids rise for as long as threads are started. So the first probes keep to the front, and a few waits touch few
  // pages.
  Slot& slot_of(uint64_t key, int probe) {
    constexpr uint64_t kScatter = 0x9e3779b97f4a7c15;
    constexpr uint64_t kFrontSlots = 4096;
    const uint64_t reach = std::min<uint64_t>(kFrontSlots << 2 * probe, slots_.size());
    return slots_[(key + probe * (key * kScatter >> 32 | 1)) & (reach - 1)];
  }

  std::span<Slot> slots_;
};

}  // namespace hotseam::agent
