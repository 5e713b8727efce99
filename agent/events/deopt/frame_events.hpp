#pragma once

#include "agent/events/deopt/capture.hpp"

namespace hotseam::agent {

// `thread` is the current thread, which has called the JVM from a blob with that frame size. Only a trap has a
// `request`.
void send_frame_event(unwind::Address thread, unwind::Address blob_frame_size, std::optional<int32_t> request);

// While it exists, an nmethod that this trap makes not entrant is not reported as an invalidation.
class TrapUnderWay {
 public:
  TrapUnderWay(unwind::Address thread, unwind::Address blob_frame_size);
  TrapUnderWay(const TrapUnderWay&) = delete;
  TrapUnderWay& operator=(const TrapUnderWay&) = delete;
  ~TrapUnderWay() { slot_.store(outer_pc_, std::memory_order_release); }

 private:
  std::atomic<unwind::Address>& slot_;
  unwind::Address outer_pc_;  // a trap may load a class, whose loader may trap
};

}  // namespace hotseam::agent
