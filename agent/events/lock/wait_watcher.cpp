#include "agent/events/lock/wait_watcher.hpp"

#include "base/units.hpp"

namespace hotseam::agent {
namespace {

// A wait stays watched this long after it seems over: a thread may be delayed between a hook and its sleep, or be
// between two tries for a lock.
constexpr uint64_t kWatchedAfterWaitNs = 2 * kSecond;
// A thread that has ended cannot be read, and nor can one whose object the collector is moving.
constexpr uint64_t kWatchedWhileUnknownNs = 600 * kSecond;

}  // namespace

WaitWatcher::WaitWatcher(LockCapture& capture, const hotspot::WaiterLayout& layout, uint64_t start_ns)
    : capture_(capture),
      reader_(capture.sampler.memory(), layout, *capture.sampler.threads),
      round_ns_(start_ns),
      cache_(capture.sampler.tables.cache_in_use) {}

std::string WaitWatcher::label_of(const OpenWait& wait, const Observation& look) const {
  if (!wait.label.empty()) return wait.label;
  const std::string name = reader_.class_name(look.lock);
  return name.empty() ? "unknown class" : name.starts_with('[') ? label_of_signature(name) : name;
}

WaiterStack WaitWatcher::stack_of(const OpenWait& wait, const Observation& look) {
  WaiterStack stack = walk_waiter(capture_.sampler, look.place);
  stack.label = label_of(wait, look);
  return stack;
}

bool WaitWatcher::make_round() {
  const uint64_t last_round_ns = std::exchange(round_ns_, monotonic_ns());
  // A loop drops the ids of a cache some seconds after it has changed over.
  const uint32_t cache = capture_.sampler.tables.cache_in_use;
  const bool stacks_expire = std::exchange(cache_, cache) != cache;
  observer_.begin_round();
  bool has_changes = false;
  capture_.waits.for_each(false, [&](const OpenWait& wait) {
    const auto [entry, is_new] = watched_.try_emplace(wait.serial);
    if (is_new) entry->second = {.wait = wait, .needed_ns = round_ns_};
    entry->second.listed_ns = round_ns_;
    has_changes |= is_new;
  });
  for (auto entry = watched_.begin(); entry != watched_.end();) {
    Watched& watched = entry->second;
    const bool is_listed = watched.listed_ns == round_ns_;
    has_changes |= is_listed && follow(watched, last_round_ns);
    if (!is_listed || !watched.is_waiting || stacks_expire) send_pending(watched);
    entry = is_listed ? std::next(entry) : watched_.erase(entry);
  }
  return has_changes;
}

// True if it has begun or ceased to wait for its lock.
bool WaitWatcher::follow(Watched& watched, uint64_t last_round_ns) {
  const Observation look = observer_.look_at(watched.wait);
  bool is_waiting = look.activity == Activity::waits_for_lock;
  if (is_waiting || look.activity == Activity::asleep) watched.needed_ns = round_ns_;
  const uint64_t timeout_ns = look.activity == Activity::unknown ? kWatchedWhileUnknownNs : kWatchedAfterWaitNs;
  if (look.activity == Activity::gone || round_ns_ - watched.needed_ns > timeout_ns) remove(watched.wait);
  if (look.activity == Activity::unknown) return false;
  if (const uint64_t since_ns = is_waiting ? capture_.notified_at(watched.wait, look.place.java_thread) : 0) {
    capture_.waits.time_from(watched.wait, since_ns);
    return false;
  }

  if (is_waiting && !(watched.stack && watched.stack->is_usable())) {
    WaiterStack stack = stack_of(watched.wait, look);
    is_waiting =
        observer_.look_at(watched.wait).activity == Activity::waits_for_lock && capture_.waits.is_open(watched.wait);
    if (is_waiting) watched.stack = std::move(stack);
  }
  if (is_waiting) {
    // If it was waiting before and after some rounds in which it could not be read, those count as waiting too.
    watched.owed_ns += round_ns_ - (watched.is_waiting ? watched.owed_until_ns : last_round_ns);
    watched.owed_until_ns = round_ns_;
  }
  return std::exchange(watched.is_waiting, is_waiting) != is_waiting;
}

void WaitWatcher::send_pending(Watched& watched, const MakeRoom& make_room) {
  if (watched.stack) send(*watched.stack, watched.owed_until_ns, std::exchange(watched.owed_ns, 0), make_room);
  watched.stack.reset();
}

void WaitWatcher::send_unfinished(bool all, const MakeRoom& make_room) {
  // The more waits, the longer their parts, so that the file grows by about 200 samples a second.
  constexpr uint64_t kPauseNsPerWait = 5 * kMillisecond;
  constexpr uint64_t kLongestPauseNs = 10 * kSecond;
  constexpr uint64_t kLongWaitNs = 250 * kMillisecond;
  const uint64_t now_ns = monotonic_ns();
  if (!all && now_ns < next_sending_ns_) return;
  const uint64_t shortest_ns = all ? 0 : kLongWaitNs;

  make_room();
  make_round();
  uint64_t count = 0;
  for (auto& [serial, watched] : watched_) {
    if (watched.owed_ns <= shortest_ns) continue;
    send_pending(watched, make_room);
    ++count;
  }
  std::vector<OpenWait> timed;
  capture_.waits.for_each(true, [&](const OpenWait& wait) {
    if (wait.since_ns + shortest_ns < now_ns) timed.push_back(wait);
  });
  for (const OpenWait& wait : timed) send_timed(wait, all, make_room);
  next_sending_ns_ = now_ns + std::min((count + timed.size()) * kPauseNsPerWait, kLongestPauseNs);
}

// A thread that is running, as it spins or wakes, has no stack that can be walked. It then sends the time itself.
void WaitWatcher::send_timed(const OpenWait& wait, bool must, const MakeRoom& make_room) {
  constexpr int kMostLooks = 3;
  for (int looks = 1; looks <= kMostLooks; ++looks) {
    const Observation look = observer_.look_at(wait);
    if (look.activity == Activity::gone) return remove(wait);
    if (look.activity != Activity::waits_for_lock) continue;
    const WaiterStack stack = stack_of(wait, look);
    if (!stack.is_usable() && !(must && looks == kMostLooks)) {
      make_room();
      continue;
    }
    const uint64_t now_ns = monotonic_ns();
    if (const auto since_ns = capture_.waits.take_so_far(wait, now_ns))
      send(stack, now_ns, now_ns - *since_ns, make_room);
    return;
  }
}

void WaitWatcher::send(const WaiterStack& stack, uint64_t end_ns, uint64_t wait_ns, const MakeRoom& make_room) {
  const MeasuredMessage measured{
      .amount = nanoseconds_stood_for(wait_ns, capture_.interval_ns, capture_.short_waits_ns), .duration_ns = wait_ns};
  if (measured.amount == 0 || send_wait(capture_.sampler, Event::lock, stack, end_ns, measured)) return;
  if (make_room) make_room();
  if (!send_wait(capture_.sampler, Event::lock, stack, end_ns, measured)) ++capture_.dropped;
}

void WaitWatcher::remove(const OpenWait& wait) {
  if (capture_.waits.remove(wait)) capture_.retire(wait);
}

}  // namespace hotseam::agent
