// Follows sampled objects until the collector takes them.
#pragma once

#include <jni.h>

#include <mutex>
#include <vector>

#include "agent/signal/outbox.hpp"
#include "hotspot/heap/weak_references.hpp"

namespace hotseam::agent {

// Each object has a marker: an unreachable object that was allocated just after it. When the marker is gone and the
// object is not, the object has survived a collection. This needs no GC events, and works with concurrent collectors.
// Nothing here calls the JVM.
class LiveObjects {
 public:
  struct References {
    jweak object = nullptr;
    jweak marker = nullptr;
  };

  void begin_run(const hotspot::Humongous& humongous, size_t most_objects);
  // Hands all references over to `take_unused`.
  void end_run();

  // A key for a sample, or 0 if there is no room.
  uint64_t new_key();
  // Call it after the sample has been sent. The table now owns the references.
  void add(const unwind::ProcessMemory& memory, uint64_t key, uint64_t size, References references);

  // Sends the keys of objects that were freed or have survived. If the ring is full, the next call sends the rest.
  void review(const unwind::ProcessMemory& memory, Outbox& outbox);

  // A reference that the caller must delete, or null.
  jweak take_unused();

 private:
  struct Tracked {
    uint64_t key;
    References references;
    uint32_t full_collections;  // before it was made
    bool is_humongous;
    bool awaits_collection;
  };
  enum class Change : uint8_t { none, freed, survived };

  Change change_of(const unwind::ProcessMemory& memory, const Tracked& tracked, uint32_t full_collections) const;
  void retire(jweak& reference);

  std::mutex mutex_;
  size_t most_objects_ = 0;
  hotspot::Humongous humongous_;
  std::vector<Tracked> tracked_;
  std::vector<jweak> unused_;
  uint64_t keys_ = 0;
  uint64_t last_freed_humongous_ = 0;  // its key
};

}  // namespace hotseam::agent
