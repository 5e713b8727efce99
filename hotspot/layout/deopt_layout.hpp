// What capturing deoptimizations needs beyond VmLayout. A JVM that lacks some of it can still be profiled.
#pragma once

#include <array>
#include <string>

#include "hotspot/layout/vm_layout.hpp"
#include "hotspot/layout/vm_structs.hpp"

namespace hotseam::hotspot {

struct TrapWords {
  std::string_view reason;
  std::string_view action;
};

struct DeoptLayout {
  Offset state = 0;  // these three in an nmethod
  Offset verified_entry = 0;
  bool verified_entry_is_offset = false;  // of 16 bits from the code, and not a pointer
  uint8_t not_entrant = 0;                // a state

  bool writes_over_entry = false;  // of an nmethod that it invalidates; JDK 26 sets a bit in the entry barrier instead

  Offset stack_base = 0;  // these two in a JavaThread
  Offset stack_size = 0;
  std::array<std::string, 32> reasons;  // as the JVM's own logs spell them

  // `request` is the number that compiled code passes to the JVM.
  TrapWords words_for(int32_t request) const;
};

// The JVM must be this process's.
Result<DeoptLayout> read_deopt_layout(const VmStructs& structs);

}  // namespace hotseam::hotspot
