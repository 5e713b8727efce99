// Names the operation that the VM thread is at work on. Only libjvm's symbol table tells where to look.
#pragma once

#include <map>
#include <string>

#include "unwind/process_memory.hpp"

namespace hotseam::hotspot {

class VmOperations {
 public:
  explicit VmOperations(const void* address_in_libjvm);

  // Such as G1CollectForAllocation.
  std::string current(const unwind::ProcessMemory& memory) const;

 private:
  unwind::Address current_ = 0;
  std::map<unwind::Address, std::string> names_;  // by the table of virtual functions that an object points to
};

}  // namespace hotseam::hotspot
