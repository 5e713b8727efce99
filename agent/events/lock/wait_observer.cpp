#include "agent/events/lock/wait_observer.hpp"

#include "agent/signal/thread_clock.hpp"

namespace hotseam::agent {

WaitObserver::Observation WaitObserver::look_at(const OpenWait& wait) {
  using PlaceState = hotspot::WaiterPlace::State;
  Observation look{.place = reader_.locate(wait.waiter)};
  const PlaceState state = look.place.state;
  if (state == PlaceState::unknown || state == PlaceState::gone) {
    const bool has_ended = wait.waiter.reference == 0 && read_clock(cpu_clock_of(wait.tid)) == 0;
    return {state == PlaceState::gone || has_ended ? Activity::gone : Activity::unknown};
  }
  if (!is_for_monitor(wait.kind)) return look_at_parked(wait, look);
  look.activity = state == PlaceState::in_object_wait ? Activity::asleep : Activity::elsewhere;
  if (state != PlaceState::blocked_on_monitor) return look;
  return {Activity::waits_for_lock, look.place, reader_.monitor_of(look.place)};
}

WaitObserver::Observation WaitObserver::look_at_parked(const OpenWait& wait, Observation look) {
  look.activity = Activity::elsewhere;
  look.lock = reader_.blocker_of(look.place);
  if (wait.kind == WaitKind::signal) look.lock = reader_.lock_of_condition(look.lock);
  if (look.lock == 0 || (wait.kind == WaitKind::found_park && reader_.class_name(look.lock) != wait.label)) return look;
  look.activity = Activity::waits_for_lock;
  if (wait.kind != WaitKind::signal) return look;
  const auto [queue, is_new] = queues_.try_emplace(look.lock);
  if (is_new) queue->second = reader_.queued_threads(look.lock);
  if (!queue->second.contains(look.place.object)) look.activity = Activity::asleep;
  return look;
}

}  // namespace hotseam::agent
