#pragma once

#include "unwind/common/memory.hpp"

namespace hotseam::unwind {

// Where in user mode a thread was when it entered the kernel, and what for, as far as that shows.
struct KernelVisit {
  Address pc = 0;
  Address sp = 0;
  bool is_system_call = false;
  bool may_be_fault = false;
  bool is_cut_short = false;  // a signal has ended the system call, or set it back to start again
};

}  // namespace hotseam::unwind
