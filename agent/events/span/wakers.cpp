#include "agent/events/span/wakers.hpp"

#include "agent/signal/gate.hpp"
#include "agent/signal/stack_sender.hpp"

namespace hotseam::agent {

Wakers& Wakers::instance() {
  static Wakers& wakers = *new Wakers;
  return wakers;
}

void Wakers::expect(unwind::Address java_thread, const ThreadLook& look, std::string blocker_class, uint64_t time_ns,
                    uint64_t amount_ns) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = waits_.try_emplace(java_thread);
  if (is_new) ++filter_[place_of(java_thread)];
  count_ = waits_.size();
  Wait& wait = entry->second;
  if (wait.cpu_ns != look.cpu_ns)
    wait = {look.tid, look.cpu_ns, time_ns, 0, 0, std::move(blocker_class), look.stack.spans};
  wait.last_ns = time_ns;
  wait.amount_ns += amount_ns;
}

void Wakers::forget(uint64_t time_ns) {
  const std::lock_guard lock(mutex_);
  std::erase_if(wakings_, [&](const auto& each) { return each.second.time_ns < time_ns; });
  for (auto entry = waits_.begin(); entry != waits_.end();) {
    const bool is_old = entry->second.last_ns < time_ns;
    if (is_old) --filter_[place_of(entry->first)];
    entry = is_old ? waits_.erase(entry) : std::next(entry);
  }
  count_ = waits_.size();
}

void Wakers::on_unpark(unwind::Address java_thread) {
  Sampler& sampler = *g_sampler;
  const Gate gate(sampler);
  const std::lock_guard lock(mutex_);
  const auto node = waits_.extract(java_thread);
  if (!node) return;
  --filter_[place_of(java_thread)];
  count_ = waits_.size();
  const Wait& wait = node.mapped();
  const unwind::Address self = gate.is_open() ? own_java_thread(sampler) : 0;
  if (self == 0 || read_clock(cpu_clock_of(wait.tid)) != wait.cpu_ns) return;

  // A thread that was itself woken during this wait only passes on what it got.
  const auto own = wakings_.find(self);
  const bool is_passed_on = own != wakings_.end() && own->second.time_ns > wait.first_ns;
  WaiterStack waker;
  if (is_passed_on) {
    waker = own->second.waker;
  } else {
    hotspot::VirtualThread mounted;
    hotspot::read_virtual_thread(sampler.memory(), sampler.vm, sampler.threads, self, mounted);
    waker = walk_waiter(sampler, {.java_thread = self});
    waker.virtual_thread = mounted.id;
    waker.virtual_name.assign(mounted.name.data(), mounted.name_size);
    send_own_name(sampler, static_cast<int>(waker.tid));
  }
  // Its ids are kept no longer than the first waking is.
  wakings_[java_thread] = {is_passed_on ? own->second.time_ns : monotonic_ns(), waker};
  waker.label = wait.blocker_class;
  waker.spans = wait.spans;
  if (!send_wait(sampler, Event::span_holders, waker, wait.last_ns, {wait.amount_ns}, {{kStateKey, kWakingState}})) {
    ++sampler.dropped;
  }
}

}  // namespace hotseam::agent
