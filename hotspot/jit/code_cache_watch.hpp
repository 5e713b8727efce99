#pragma once

#include "hotspot/jit/jit_view.hpp"

namespace hotseam::hotspot {

class CodeCacheWatch {
 public:
  // Whether the JVM has stopped compiling for lack of room, or has so little that it hardly compiles.
  bool is_full(const JitView& view, uint64_t now_ns);

 private:
  std::optional<Address> compiles_new_jobs_;  // 0 if libjvm has no symbols
  uint64_t next_count_ns_ = 0;
  bool has_little_room_ = false;
};

}  // namespace hotseam::hotspot
