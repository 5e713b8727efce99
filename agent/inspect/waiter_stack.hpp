// The stack of a thread that is waiting, walked from outside it and kept until it is known how long the wait was.
#pragma once

#include <string>
#include <vector>

#include "agent/record/thread_state.hpp"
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
  std::string label;  // that ends the stack
  std::string spans;  // a SpanSnapshot, or empty

  bool is_usable() const { return end == WalkEnd::whole || end == WalkEnd::truncated; }
};

// Call all these inside an open Gate.

// Where the walk of a blocked thread begins. If the kernel does not give a pc, this is the last Java frame, if there is
// one. It may point to `room`.
std::optional<unwind::Frame> blocked_top_frame(Sampler& sampler, const KernelState& state, unwind::Address java_thread,
                                               ucontext_t& room);

// Which thread it is and what spans it has, with no frames.
WaiterStack identify_waiter(Sampler& sampler, const hotspot::WaiterPlace& place);

// The same with the frames: from the last Java frame, unless `state` tells of native ones. The thread may resume during
// the walk, so the caller checks afterwards that it has not.
WaiterStack walk_waiter(Sampler& sampler, const hotspot::WaiterPlace& place, const KernelState& state = {});

// False if the ring is full.
bool send_wait(Sampler& sampler, Event event, const WaiterStack& stack, uint64_t end_ns,
               const MeasuredMessage& measured, std::vector<SampleLabel> labels = {});

}  // namespace hotseam::agent
