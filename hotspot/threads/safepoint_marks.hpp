// Words of the JVM's that tell how far it has come with a safepoint.
#pragma once

#include <optional>

#include "hotspot/layout/vm_layout.hpp"
#include "hotspot/layout/vm_structs.hpp"
#include "unwind/process_memory.hpp"

namespace hotseam::hotspot {

// Their addresses, or their values. The VM thread changes each word once for each safepoint, straight after it has read
// the clock for that moment. It may also clear a word as a safepoint begins, which means nothing.
struct SafepointMarks {
  uint64_t begun = 0;
  uint64_t reached = 0;  // JDK 8 and 11 have none with -XX:-UsePerfData
  uint64_t ended = 0;
};

// They are performance counters or, with -XX:-UsePerfData, variables that only the symbol table of libjvm names.
std::optional<SafepointMarks> find_safepoint_marks(const unwind::ProcessMemory& memory, const VmStructs& structs,
                                                   const void* address_in_libjvm);

}  // namespace hotseam::hotspot
