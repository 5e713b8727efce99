// What it takes to read objects from a signal handler. It is for this process's JVM, once it has started.
#pragma once

#include "hotspot/heap/references.hpp"
#include "hotspot/layout/vm_structs.hpp"
#include "unwind/process_memory.hpp"

namespace hotseam::hotspot {

ReferenceLayout read_reference_layout(const unwind::ProcessMemory& memory, const VmStructs& structs,
                                      const VmLayout& vm);

}  // namespace hotseam::hotspot
