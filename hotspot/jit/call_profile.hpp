// What the interpreter and C1's code have counted of a call, which is what C2 goes by.
#pragma once

#include "hotspot/jit/jit_view.hpp"

namespace hotseam::hotspot {

struct CallCounts {
  uint64_t calls = 0;
  uint64_t entries = 0;  // of the method; 0 if this JDK does not go by them
};

// Empty if the method has no profile.
std::optional<CallCounts> read_call_counts(const JitView& view, Address method, uint32_t bci);

}  // namespace hotseam::hotspot
