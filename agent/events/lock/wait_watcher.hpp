// Polls waiting threads from another thread. That finds the waits that have not ended, and those that no hook can time.
// One thread at a time may use it, inside an open Gate.
#pragma once

#include <functional>
#include <unordered_map>

#include "agent/events/lock/lock_capture.hpp"
#include "agent/events/lock/wait_observer.hpp"
#include "agent/inspect/waiter_stack.hpp"

namespace hotseam::agent {

// It is for one thread at a time, inside an open Gate.
class WaitWatcher {
 public:
  using MakeRoom = std::function<void()>;

  WaitWatcher(LockCapture& capture, const hotspot::WaiterLayout& layout, uint64_t start_ns);

  // Charges each watched thread that is waiting for its lock with the time since the last round. As long as rounds come
  // at random times, the sum is unbiased. True if any wait has begun or ended.
  bool make_round();

  // Sends the time so far of the waits that are still going on. Unless `all` are wanted, it may leave some for later.
  void send_unfinished(bool all, const MakeRoom& make_room);

 private:
  using Activity = WaitObserver::Activity;
  using Observation = WaitObserver::Observation;

  struct Watched {
    OpenWait wait;
    uint64_t listed_ns = 0;  // of the last round that found it in the table
    uint64_t needed_ns = 0;  // of the last round that found it asleep or waiting, or of the first
    uint64_t owed_ns = 0;    // it ends at `owed_until_ns`
    uint64_t owed_until_ns = 0;
    bool is_waiting = false;
    std::optional<WaiterStack> stack;
  };

  std::string label_of(const OpenWait& wait, const Observation& look) const;
  WaiterStack stack_of(const OpenWait& wait, const Observation& look);
  bool follow(Watched& watched, uint64_t last_round_ns);
  void send_pending(Watched& watched, const MakeRoom& make_room = {});
  void send_timed(const OpenWait& wait, bool must, const MakeRoom& make_room);
  void send(const WaiterStack& stack, uint64_t end_ns, uint64_t wait_ns, const MakeRoom& make_room);
  void remove(const OpenWait& wait);

  LockCapture& capture_;
  hotspot::WaiterReader reader_;
  WaitObserver observer_{reader_};
  std::unordered_map<uint64_t, Watched> watched_;  // by serial
  uint64_t round_ns_;
  uint32_t cache_;
  uint64_t next_sending_ns_ = 0;
};

}  // namespace hotseam::agent
