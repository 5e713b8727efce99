#pragma once

#include "agent/signal/musl_threads.hpp"
#include "agent/signal/sampler.hpp"

namespace hotseam::agent {

// The address of the thread's list of robust futexes, which is inside its pthread struct. 0 if the kernel does not give
// it.
inline unwind::Address robust_list_of(int tid) {
  unwind::Address list = 0;
  size_t size = 0;
  return unwind::system_call(SYS_get_robust_list, tid, &list, &size) == 0 ? list : 0;
}

// Finds the HotSpot Thread of a thread that started before the agent did. No list in the JVM has all threads. But each
// thread's pthread struct holds the pointer as thread-specific data, at a fixed distance from its list of robust
// futexes.
class VmThreadFinder {
 public:
  // Measures that distance on the current thread, which must be one of the JVM's.
  explicit VmThreadFinder(const Sampler& sampler) : memory_(sampler.memory()) {
    constexpr unwind::Address kFarthest = 2048;
    const hotspot::ThreadLayout* layout = sampler.threads;
    const auto own = reinterpret_cast<unwind::Address>(layout != nullptr ? pthread_getspecific(layout->key) : nullptr);
    const unwind::Address list = own != 0 ? robust_list_of(0) : 0;
    for (unwind::Address distance = 0; list != 0 && distance < kFarthest && !distance_; distance += sizeof own) {
      if (unwind::read_word(memory_, list + distance) == own) distance_ = distance;
    }
    // musl registers no such list.
    if (own != 0 && !distance_) musl_ = MuslThreads::measure(memory_, layout->key);
  }

  // A guess, which send_vm_name checks; or 0.
  unwind::Address find(int tid) const {
    if (musl_) return musl_->value_in(memory_, tid);
    const unwind::Address list = distance_ ? robust_list_of(tid) : 0;
    return list != 0 ? unwind::read_word(memory_, list + *distance_).value_or(0) : 0;
  }

 private:
  unwind::ProcessMemory memory_;
  std::optional<unwind::Address> distance_;
  std::optional<MuslThreads> musl_;
};

}  // namespace hotseam::agent
