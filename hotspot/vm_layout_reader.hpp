#pragma once

#include "hotspot/layout/vm_layout.hpp"
#include "hotspot/layout/vm_structs.hpp"

namespace hotseam::hotspot {

// Fails with the name of the first field that this JVM lacks.
Result<VmLayout> read_vm_layout(const VmStructs& structs);

}  // namespace hotseam::hotspot
