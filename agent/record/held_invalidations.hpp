#pragma once

#include <deque>
#include <string>

#include "agent/signal/messages.hpp"

namespace hotseam::agent {

// Invalidations that wait for a CauseMessage. `release` is called with the message that was held.
class HeldInvalidations {
 public:
  void hold(uint64_t time_ns, CauseMessage invalidator, std::string_view message) {
    held_.push_back({time_ns, invalidator, std::string(message)});
  }

  template <class Release>
  void release_those_of(const CauseMessage& invalidator, Release release) {
    std::erase_if(held_, [&](const Held& held) {
      const bool matches = held.invalidator.tid == invalidator.tid && held.invalidator.mark == invalidator.mark;
      if (matches) release(held.message);
      return matches;
    });
  }

  template <class Release>
  void release_before(uint64_t time_ns, Release release) {
    for (; !held_.empty() && held_.front().time_ns < time_ns; held_.pop_front()) release(held_.front().message);
  }

 private:
  struct Held {
    uint64_t time_ns;
    CauseMessage invalidator;
    std::string message;
  };

  std::deque<Held> held_;
};

}  // namespace hotseam::agent
