#pragma once

#include <atomic>
#include <ctime>

#include "unwind/arch.hpp"

namespace hotseam::agent {

// A thread can allocate faster than the writer writes. Unlike a signal handler, it can wait for room in the ring.
class WriterWait {
 public:
  // On the writer's thread, and before a run.
  void note_progress() { is_stuck_ = false; }

  // Tries `send` until it is true. It gives up once `goes_on` is false, or the writer has done nothing for 100 ms.
  template <class Send, class GoesOn>
  bool retry(Send send, GoesOn goes_on) {
    constexpr int kMostPauses = 400;
    constexpr timespec kPause{0, 250'000};
    for (int pauses = 0; !send(); ++pauses) {
      if (pauses == kMostPauses) is_stuck_ = true;
      if (is_stuck_ || !goes_on()) return false;
      unwind::system_call(SYS_nanosleep, &kPause, 0);
    }
    return true;
  }

 private:
  std::atomic<bool> is_stuck_ = false;
};

}  // namespace hotseam::agent
