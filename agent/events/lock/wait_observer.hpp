// Tells whether the thread of an open wait is waiting for its lock just now.
#pragma once

#include <unordered_map>

#include "agent/events/lock/wait_table.hpp"

namespace hotseam::agent {

class WaitObserver {
 public:
  enum class Activity : uint8_t { unknown, gone, waits_for_lock, asleep, elsewhere };
  struct Observation {
    Activity activity = Activity::unknown;
    hotspot::WaiterPlace place;
    unwind::Address lock = 0;
  };

  explicit WaitObserver(hotspot::WaiterReader& reader) : reader_(reader) {}

  // A lock's queue is read once in a round.
  void begin_round() { queues_.clear(); }
  Observation look_at(const OpenWait& wait);

 private:
  Observation look_at_parked(const OpenWait& wait, Observation look);

  hotspot::WaiterReader& reader_;
  std::unordered_map<unwind::Address, std::unordered_set<unwind::Address>> queues_;  // by lock
};

}  // namespace hotseam::agent
