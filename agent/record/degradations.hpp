#pragma once

#include "recording/degradation.hpp"

namespace hotseam::agent {

// Where to tell what a recording lacks. Not for signal handlers.
class Degradations {
 public:
  // Reporting the same degradation again replaces its count.
  virtual void report(const recording::Degradation& degradation) = 0;
  void report_if_any(recording::DegradationCode code, uint64_t count) {
    if (count != 0) report({code, {}, count});
  }

 protected:
  ~Degradations() = default;
};

}  // namespace hotseam::agent
