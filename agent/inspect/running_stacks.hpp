// Gets the stacks of threads that are running, which must walk their own: see agent/signal/stack_probe.hpp.
// One thread at a time may use it, inside an open Gate.
#pragma once

#include <functional>
#include <map>

#include "agent/inspect/waiter_stack.hpp"

namespace hotseam::agent {

class RunningStacks {
 public:
  // It gets a stack with no frames if none came in time.
  using Receiver = std::function<void(WaiterStack)>;

  explicit RunningStacks(Sampler& sampler) : sampler_(sampler) {}

  // The stack is to be from a moment at which the four bytes at `word` are `expected`. `thread` has no frames yet.
  void ask(const WaiterStack& thread, unwind::Address word, uint32_t expected, Receiver receiver);
  // Hands over what has come. With `all`, it waits for nothing more.
  void collect(bool all);

 private:
  struct Question {
    size_t probe;
    uint64_t asked_ns;
    WaiterStack thread;
    std::vector<Receiver> receivers;
  };
  using Key = std::tuple<uint32_t, uint64_t, unwind::Address>;

  bool settle(Question& question, bool must);

  Sampler& sampler_;
  std::map<Key, Question> questions_;
};

}  // namespace hotseam::agent
