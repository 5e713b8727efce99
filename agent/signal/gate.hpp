#pragma once

#include "agent/signal/sampler.hpp"

namespace hotseam::agent {

// While one of these is open, the run is not freed and the ring and the tables are not wiped. The end of a run waits
// for it, so nothing that may wait for the JVM belongs inside.
class Gate {
 public:
  explicit Gate(Sampler& sampler) : sampler_(sampler) { ++sampler_.handlers_at_work; }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { --sampler_.handlers_at_work; }

  bool is_open() const { return sampler_.running; }

 private:
  Sampler& sampler_;
};

}  // namespace hotseam::agent
