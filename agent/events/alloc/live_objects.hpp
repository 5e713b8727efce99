// Follows sampled objects until the collector takes them.
#pragma once

#include <jni.h>

#include <mutex>
#include <vector>

#include "agent/signal/outbox.hpp"
#include "hotspot/heap/weak_references.hpp"

namespace hotseam::agent {

// Each object comes with a witness: garbage that was made just after it. When the witness is gone and the object is
// not, a collection has looked at it and let it live. That needs no events, and holds for concurrent collectors.
// Nothing here calls the JVM.
class LiveObjects {
 public:
  struct References {
    jweak object = nullptr;
    jweak witness = nullptr;
  };

  void begin_run(const hotspot::Humongous& humongous, size_t most_objects);
  // All references become spent.
  void end_run();

  // A key for a sample, or 0 if there is no room.
  uint64_t new_key();
  // After its sample has been sent. The references are now the table's.
  void add(const unwind::ProcessMemory& memory, uint64_t key, uint64_t size, References references);

  // Tells what has been freed and what has survived. What finds no room in the ring is told the next time.
  void review(const unwind::ProcessMemory& memory, Outbox& outbox);

  // A reference that the caller must delete, or null.
  jweak take_spent();

 private:
  struct Tracked {
    uint64_t key;
    References references;
    uint32_t full_collections;  // before it was made
    bool is_humongous;
    bool is_on_trial;
  };
  enum class Verdict : uint8_t { none, freed, survived };

  Verdict judge(const unwind::ProcessMemory& memory, const Tracked& tracked, uint32_t full_collections) const;
  void retire(jweak& reference);

  std::mutex mutex_;
  size_t most_objects_ = 0;
  hotspot::Humongous humongous_;
  std::vector<Tracked> tracked_;
  std::vector<jweak> spent_;
  uint64_t keys_ = 0;
  uint64_t last_freed_humongous_ = 0;  // its key
};

}  // namespace hotseam::agent
