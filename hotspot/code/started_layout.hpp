#pragma once

#include "hotspot/layout/vm_layout.hpp"
#include "hotspot/layout/vm_structs.hpp"
#include "unwind/process_memory.hpp"

namespace hotseam::hotspot {

// Fills in `layout.started`, once the JVM has. Handlers may be reading `layout` meanwhile. Call it once.
void note_start_of_jvm(const unwind::ProcessMemory& memory, const VmStructs& structs, VmLayout& layout);

// Where one of the counters that jstat shows is kept. 0 with -XX:-UsePerfData.
Address find_counter(const unwind::ProcessMemory& memory, const VmStructs& structs, std::string_view name);

}  // namespace hotseam::hotspot
