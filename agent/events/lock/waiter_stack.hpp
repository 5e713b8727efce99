// The stack of a thread that is waiting, walked from outside it and kept until it is known how long the wait was.
#pragma once

#include <string>
#include <vector>

#include "agent/signal/sampler.hpp"
#include "hotspot/threads/waiter_reader.hpp"

namespace hotseam::agent {

struct WaiterStack {
  static constexpr uint32_t kNoCarrier = 0;

  uint32_t tid = kNoCarrier;
  WalkEnd end = WalkEnd::not_sampled;
  std::vector<unwind::Id> sites;  // from the leaf
  uint64_t virtual_thread = 0;
  std::string virtual_name;
  std::string label;

  bool is_usable() const { return end == WalkEnd::whole || end == WalkEnd::truncated; }
};

// Call both inside an open Gate. The thread may resume during the walk, so the caller checks afterwards that it has
// not.
WaiterStack walk_waiter(Sampler& sampler, const hotspot::Waiter& waiter, const hotspot::WaiterPlace& place);

// False if the ring is full.
bool send_wait(Sampler& sampler, const WaiterStack& stack, uint64_t end_ns, const MeasuredMessage& measured);

}  // namespace hotseam::agent
