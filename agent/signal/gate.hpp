#pragma once

#include "agent/signal/sampler.hpp"

namespace hotseam::agent {

// Guards a hook's use of the run. While a Gate exists and is open, the run is not freed and the ring and the tables are
// not wiped. The end of a run waits for every Gate, so never wait for the JVM inside one.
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
