#pragma once

#include "agent/signal/sampler.hpp"

namespace hotseam::agent {

// It lies in the C library's record of the thread. 0 if the kernel does not tell.
inline unwind::Address robust_list_of(int tid) {
  unwind::Address list = 0;
  size_t size = 0;
  return unwind::system_call(SYS_get_robust_list, tid, &list, &size) == 0 ? list : 0;
}

// Finds the JVM's record of a thread that started before the agent did. No list of the JVM's has all of its threads,
// but the C library's record of each points to it, and the kernel knows a place in that: the list of robust futexes.
class VmThreadFinder {
 public:
  // Learns from the current thread, which is one of the JVM's, how far the pointer is from that place.
  explicit VmThreadFinder(const Sampler& sampler) : memory_(sampler.memory()) {
    constexpr unwind::Address kFarthest = 2048;
    const hotspot::ThreadLayout* layout = sampler.threads;
    const auto own = reinterpret_cast<unwind::Address>(layout != nullptr ? pthread_getspecific(layout->key) : nullptr);
    const unwind::Address list = own != 0 ? robust_list_of(0) : 0;
    for (unwind::Address distance = 0; list != 0 && distance < kFarthest && !distance_; distance += sizeof own) {
      if (unwind::read_word(memory_, list + distance) == own) distance_ = distance;
    }
  }

  // A guess, which send_vm_name checks; or 0.
  unwind::Address find(int tid) const {
    const unwind::Address list = distance_ ? robust_list_of(tid) : 0;
    return list != 0 ? unwind::read_word(memory_, list + *distance_).value_or(0) : 0;
  }

 private:
  unwind::ProcessMemory memory_;
  std::optional<unwind::Address> distance_;
};

}  // namespace hotseam::agent
