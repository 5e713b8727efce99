#pragma once

#include <span>

#include "symbols/symbolizer.hpp"

namespace hotseam::cli {

// Names addresses of the running kernel, if that is the boot which `boot_id` tells of.
symbols::Symbolized look_up_in_kernel(std::string_view boot_id, std::span<const uint64_t> addresses);

// Reads the kernel's table now, for a process that is about to give up the right to.
void preload_kernel_symbols();

}  // namespace hotseam::cli
