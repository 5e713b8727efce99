#pragma once

#include "hotspot/layout/continuation_layout.hpp"
#include "hotspot/layout/vm_structs.hpp"
#include "unwind/process_memory.hpp"

namespace hotseam::hotspot {

// For this process's JVM, once it has started. It loads and initializes no class. For a JVM without continuations,
// `entry` stays absent.
Result<ContinuationLayout> read_continuation_layout(const unwind::ProcessMemory& memory, const VmStructs& structs,
                                                    const VmLayout& vm);

}  // namespace hotseam::hotspot
