#pragma once

#include <span>

#include "symbols/symbolizer.hpp"

namespace hotseam::cli {

// Names the sites of a kKernelModule with this build-id, as far as the running kernel is the one that it tells of.
symbols::Symbolized look_up_in_kernel(std::string_view build_id, std::span<const uint64_t> addresses);

// Reads the kernel's table now, for a process that is about to give up the right to.
void preload_kernel_symbols();

}  // namespace hotseam::cli
