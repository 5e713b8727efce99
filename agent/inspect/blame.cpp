#include "agent/inspect/blame.hpp"

#include "base/units.hpp"

namespace hotseam::agent {
namespace {

using hotspot::LockOwner;

constexpr size_t kMostHolders = 32;

unwind::Address thread_of(const LockOwner& owner) {
  return owner.place.object;
}

}  // namespace

// The owners one after another. In a cycle, the last is one that came before. Empty if the first is not known.
std::vector<LockOwner> Blame::chain_from(AwaitedLock lock) {
  std::vector<LockOwner> chain;
  while (lock && chain.size() < kMostHolders) {
    const LockOwner owner = inspector_.owner_of(lock);
    // A thread that has just got its lock still seems to wait for it.
    if (owner.kind != LockOwner::Kind::found || (!chain.empty() && thread_of(chain.back()) == thread_of(owner))) break;
    const bool closes_cycle = std::ranges::count(chain, thread_of(owner), thread_of) != 0;
    chain.push_back(owner);
    if (closes_cycle) break;
    lock = inspector_.lock_awaited_by(owner.place);
  }
  return chain;
}

// A loop forgets ids that are some seconds old.
WaiterStack Blame::marked_stack(std::string_view mark) {
  if (const uint64_t now_ns = monotonic_ns(); now_ns - marks_ns_ > kSecond) {
    marks_.clear();
    marks_ns_ = now_ns;
  }
  Sampler& sampler = inspector_.sampler();
  unwind::Id& site = marks_[mark];
  if (site == 0) site = RingCatalog(sampler.outbox, sampler.tables.ids, inspector_.reader().memory()).define_mark(mark);
  return {.end = WalkEnd::whole, .sites = std::vector(site != 0 ? 1 : 0, site)};
}

Blame::Holder Blame::find_holder(const AwaitedLock& lock) {
  constexpr std::string_view kFree = "[no holder: a waiter is waking]";
  const std::vector<LockOwner> chain = chain_from(lock);
  if (chain.empty()) {
    const bool is_unknown = inspector_.owner_of(lock).kind == LockOwner::Kind::unknown;
    return {.stack = marked_stack(is_unknown ? "[holder not known]" : kFree)};
  }
  Holder holder{.owner = chain.back()};
  const auto cycle = std::ranges::find(chain, thread_of(chain.back()), thread_of);
  // The locks were read one after another, so a cycle counts only if it is there twice.
  if (cycle + 1 != chain.end() && std::ranges::equal(chain, chain_from(lock), {}, thread_of, thread_of)) {
    holder.owner = chain.front();
    holder.deadlock = UINT64_MAX;
    for (auto member = cycle + 1; member != chain.end(); ++member) {
      holder.deadlocked.push_back(thread_of(*member));
      holder.deadlock = std::min(holder.deadlock, inspector_.reader().value<uint64_t>(thread_of(*member), "tid"));
    }
  } else if (chain.size() > 1) {
    holder.through = inspector_.name_of(chain.front().place);
  }

  ThreadLook look = inspector_.look_at(holder.owner.place);
  if (look.activity != ThreadLook::Activity::blocked) {
    holder.stack = identify_waiter(inspector_.sampler(), holder.owner.place);
    holder.state = kRunningState;
    holder.is_running = true;
    return holder;
  }
  const bool still_holds = unwind::Reads(inspector_.reader().memory()).u32(holder.owner.word) == holder.owner.value;
  if (!still_holds) return {.stack = marked_stack(kFree)};
  holder.state = look.stack.label;
  holder.stack = std::move(look.stack);
  return holder;
}

void Blame::charge(const hotspot::WaiterPlace& waiter, const AwaitedLock& lock, const Charge& charge) {
  const auto [known, is_new] = holders_.try_emplace(lock.object);
  Holder& holder = known->second;
  if (is_new) {
    holder = find_holder(lock);
    holder.stack.label = inspector_.class_of(lock);
  }
  if (thread_of(holder.owner) == waiter.object) return;
  const bool is_deadlocked = std::ranges::count(holder.deadlocked, waiter.object) != 0;
  if (charge.spans.empty() && !is_deadlocked) {
    holder.unsent_ns += charge.amount_ns;
  } else {
    send(holder, charge, is_deadlocked);
  }
}

void Blame::send(const Holder& holder, const Charge& charge, bool is_deadlocked) {
  const auto receive = [&sampler = inspector_.sampler(), event = event_, charge, state = holder.state,
                        through = holder.through, deadlock = is_deadlocked ? holder.deadlock : 0](WaiterStack stack) {
    std::vector<SampleLabel> labels;
    if (!state.empty()) labels.push_back({kStateKey, state});
    if (!through.empty()) labels.push_back({kThroughKey, through});
    if (deadlock != 0) labels.push_back({kDeadlockKey, "", deadlock});
    stack.spans = charge.spans;
    if (!send_wait(sampler, event, stack, charge.time_ns, {charge.amount_ns}, labels)) ++sampler.dropped;
  };
  if (!holder.is_running) return receive(holder.stack);
  running_.ask(holder.stack, holder.owner.word, holder.owner.value, receive);
}

void Blame::end_round() {
  const uint64_t now_ns = monotonic_ns();
  for (const auto& [lock, holder] : holders_) {
    if (holder.unsent_ns != 0) send(holder, {now_ns, holder.unsent_ns}, false);
  }
  holders_.clear();
  running_.collect(false);
  inspector_.forget_threads();
}

}  // namespace hotseam::agent
