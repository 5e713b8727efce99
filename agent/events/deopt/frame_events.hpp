#pragma once

#include "agent/events/deopt/capture.hpp"

namespace hotseam::agent {

// `thread` is the current one, and has called the JVM from a blob whose frame has that size. `request` is a trap's.
void send_frame_event(unwind::Address thread, unwind::Address blob_frame_size, std::optional<int32_t> request);

// While it lasts, nobody takes this trap's effect on its nmethod for an invalidation.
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
