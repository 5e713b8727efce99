#pragma once

#include <bitset>

#include "agent/record/recorder.hpp"
#include "agent/signal/sampler.hpp"

namespace hotseam::agent {

// Bounds the definitions that a run with loop= remembers. Any id in the handlers' cache may be used again, so none can
// simply be dropped. Instead the handlers switch to an empty cache, and define again what is still in use. Once the
// walks in the old cache have ended and their messages have been read, the old ids are dropped. No step waits.
class Generations {
 public:
  // `grace_ns` covers those who hold an id outside a walk for a while before they use it.
  Generations(Sampler& sampler, Recorder& recorder, uint64_t grace_ns)
      : sampler_(sampler), recorder_(recorder), grace_ns_(grace_ns) {}

  // Call both on the writer's thread: the first just before a file ends, the second often.
  void before_rotation();
  void advance(uint64_t now_ns);

 private:
  enum class Phase : uint8_t { settled, awaiting_walks, awaiting_ring, in_grace };

  void renew();
  bool old_walks_have_ended();

  Sampler& sampler_;
  Recorder& recorder_;
  const uint64_t grace_ns_;
  Phase phase_ = Phase::settled;
  recording::LastIds old_ids_;
  std::bitset<std::tuple_size_v<decltype(SamplerTables::workspaces)>> old_walks_;
  uint64_t ring_position_ = 0;
  uint64_t grace_ends_ns_ = 0;
  size_t kept_after_last_ = 0;
};

}  // namespace hotseam::agent
