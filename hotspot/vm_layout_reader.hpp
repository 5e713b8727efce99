#pragma once

#include <string>
#include <vector>

#include "hotspot/layout/vm_layout.hpp"
#include "hotspot/layout/vm_structs.hpp"

namespace hotseam::hotspot {

// Something that this JVM does not describe, and what is lost by that.
struct Lack {
  std::string name;
  std::string_view loss;
};

// For this process's JVM. It fails, with the name of the first field that is missing, only if no stack could be walked.
Result<VmLayout> read_vm_layout(const VmStructs& structs, std::vector<Lack>* lacks = nullptr);

}  // namespace hotseam::hotspot
