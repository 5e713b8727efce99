#pragma once

#include "hotspot/vm_layout.hpp"
#include "hotspot/vm_structs.hpp"
#include "unwind/process_memory.hpp"

namespace hotseam::hotspot {

// Fills in `layout.started`, once the JVM has. Handlers may be reading `layout` meanwhile. Call it once.
void note_start_of_jvm(const unwind::ProcessMemory& memory, const VmStructs& structs, VmLayout& layout);

}  // namespace hotseam::hotspot
