#include "agent/events/nativemem/tracker.hpp"

#include <pthread.h>
#include <sys/prctl.h>

#include <vector>

#include "agent/signal/gate.hpp"
#include "agent/support/private_heap.hpp"

namespace hotseam::agent {
namespace {

using unwind::system_call;

// The high bit keeps these keys apart from those of Java objects.
uint64_t key_of(MallocTracker::Place place) {
  return uint64_t{1} << 61 | place;
}

MallocTracker::Place place_of(uint64_t key) {
  return static_cast<MallocTracker::Place>(key);
}

// A walk may fault, and a fault while its signal is blocked kills the process. Native threads often block them all.
class FaultsUnblocked {
 public:
  FaultsUnblocked() { system_call(SYS_rt_sigprocmask, SIG_UNBLOCK, &kFaultSignals, &mask_, sizeof mask_); }
  FaultsUnblocked(const FaultsUnblocked&) = delete;
  FaultsUnblocked& operator=(const FaultsUnblocked&) = delete;
  ~FaultsUnblocked() {
    if ((mask_ & kFaultSignals) != 0) system_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask_, 0, sizeof mask_);
  }

 private:
  uint64_t mask_ = 0;
};

}  // namespace

void MallocTracker::start(uint64_t interval, bool tracks_frees) {
  interval_ = interval;
  tracks_frees_ = tracks_frees;
  first_points_.seed(monotonic_ns());
  writer_.note_progress();
  counts_.dropped = counts_.untracked = counts_.unseen_frees = counts_.postponed_frees = 0;
  is_on_ = true;
}

void MallocTracker::wipe() {
  zero_pages(&tables_.countdowns, sizeof tables_.countdowns);
  tables_.blocks.clear();
}

void MallocTracker::poll() {
  writer_.note_progress();
  if (counts_.postponed_frees != 0) send_postponed_frees();
}

MallocTracker::Choice MallocTracker::choose(uint64_t size) {
  if (!is_on_) return {};
  Countdown& thread = tables_.countdowns.find_or_claim(reinterpret_cast<uintptr_t>(__builtin_thread_pointer()),
                                                       interval_, first_points_);
  const std::optional<uint64_t> bytes = thread.points.count(size);
  return bytes ? Choice{&thread, *bytes} : Choice{};
}

void MallocTracker::allocated(Choice choice, uintptr_t block, std::string_view function, const unwind::Frame& caller) {
  const Gate gate(sampler_);
  if (!gate.is_open() || !is_on_) return;
  const FaultsUnblocked unblocked;
  const int tid = own_tid_by_c_library();
  if (!is_application_thread(*choice.thread, tid)) return;
  const MeasuredMessage measured{choice.bytes, tracks_frees_ ? track(block) : 0};
  const StackRequest request{.tid = tid,
                             .count = 1,
                             .most_sites = sampler_.max_depth,
                             .event = Event::nativemem,
                             .details = {Outbox::head(measured), Outbox::text(function)},
                             .needs_spare_stack = true};
  if (writer_.retry([&] { return send_stack(sampler_, caller, request); }, [&] { return is_on_ && sampler_.running; }))
    return;
  ++counts_.dropped;
  if (measured.key != 0) tables_.blocks.release(place_of(measured.key));
}

// Goes by the thread's name. It checks again now and then, since a name is set soon after the thread's start.
bool MallocTracker::is_application_thread(Countdown& thread, int tid) {
  constexpr uint32_t kNamePeriod = 1024;
  const uint32_t samples = thread.tid.get() == tid ? thread.samples.get() + 1 : 1;
  thread.tid.set(tid);
  thread.samples.set(samples);
  if (std::has_single_bit(samples) || samples % kNamePeriod == 0) {
    std::array<char, 16> name{};
    system_call(SYS_prctl, PR_GET_NAME, name.data());
    thread.is_agent_thread.set(std::string_view(name.data()).starts_with("hotseam ") &&
                               own_vm_thread(sampler_.threads) == 0);
  }
  return !thread.is_agent_thread.get();
}

// Gives the block's key, or 0 if there is no room for it.
uint64_t MallocTracker::track(uintptr_t block) {
  if (const std::optional<Place> earlier = tables_.blocks.take(block)) {
    ++counts_.unseen_frees;
    send_freed(*earlier);
  }
  const std::optional<Place> place = tables_.blocks.add(block);
  if (place) return key_of(*place);
  ++counts_.untracked;
  return 0;
}

void MallocTracker::freeing(uintptr_t block) {
  const Gate gate(sampler_);
  if (!gate.is_open() || !is_on_) return;
  if (const std::optional<Place> place = tables_.blocks.take(block)) send_freed(*place);
}

uintptr_t MallocTracker::resize(uintptr_t (*function)(uintptr_t, uintptr_t, uintptr_t), uintptr_t block,
                                uint64_t size) {
  const Gate gate(sampler_);
  if (!gate.is_open() || !is_on_) return function(block, size, 0);
  // Taken first: once the block has moved, its address may be another thread's.
  const std::optional<Place> place = tables_.blocks.take(block);
  if (!place) return function(block, size, 0);
  const uintptr_t resized = function(block, size, 0);
  if (resized == 0 && size != 0) {
    tables_.blocks.put_back(*place, block);
  } else {
    send_freed(*place);
  }
  return resized;
}

// If the ring is full, the message is postponed: dropping it would show a leak that is not there.
void MallocTracker::send_freed(Place place) {
  const uint64_t key = key_of(place);
  if (sampler_.outbox.send(MessageType::freed, {Outbox::head(key)}) == Outbox::Outcome::sent)
    return tables_.blocks.release(place);
  ++counts_.postponed_frees;
  tables_.blocks.postpone(place);
}

void MallocTracker::send_postponed_frees() {
  constexpr size_t kBatch = 512;
  std::vector<uint64_t> keys;
  const auto flush = [&] {
    if (sampler_.outbox.send(MessageType::freed, {Outbox::bytes(keys.data(), keys.size() * sizeof(uint64_t))}) ==
        Outbox::Outcome::sent) {
      for (const uint64_t key : keys) tables_.blocks.release(place_of(key));
      counts_.postponed_frees -= keys.size();
    }
    keys.clear();
  };
  tables_.blocks.for_each_postponed([&](Place place) {
    keys.push_back(key_of(place));
    if (keys.size() == kBatch) flush();
  });
  if (!keys.empty()) flush();
}

}  // namespace hotseam::agent
