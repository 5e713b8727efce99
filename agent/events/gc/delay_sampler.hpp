// Samples the threads that a safepoint is waiting for. Its own thread sleeps until a safepoint begins.
#pragma once

#include <memory>

#include "agent/events/event_source.hpp"

namespace hotseam::agent {

// What the VM thread tells that thread. It outlives every run.
class SafepointSignal {
 public:
  // It neither calls the JVM nor waits. `reached_mark` is the value that the mark keeps until all threads have stopped.
  void on_begin(uint64_t now_ns, uint64_t reached_mark);

 private:
  friend class DelaySampler;

  void wake();

  std::atomic<bool> is_wanted_{false};
  std::atomic<uint32_t> count_{0};
  std::atomic<uint64_t> begin_ns_{0};
  std::atomic<uint32_t> reached_mark_{0};
};

class DelaySampler {
 public:
  // `reached_place` is the address of that mark.
  static Result<std::shared_ptr<DelaySampler>> start(const SourceContext& context, SafepointSignal& signal,
                                                     unwind::Address reached_place);
  void stop();

 private:
  class Delay;

  explicit DelaySampler(SafepointSignal& signal) : signal_(signal) {}
  void run(Delay& delay);

  SafepointSignal& signal_;
  std::atomic<bool> is_stopped_{false};
};

}  // namespace hotseam::agent
