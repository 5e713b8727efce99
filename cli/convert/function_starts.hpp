#pragma once

#include <optional>

#include "unwind/common/elf_image.hpp"

namespace hotseam::cli {

// Where the function at this file address begins, by the binary's .eh_frame, which stripping leaves. Hand-written
// assembly often has no entry there, so a short stretch between two entries counts as one function too.
std::optional<uint64_t> function_start(const unwind::ElfImage& binary, uint64_t address);

}  // namespace hotseam::cli
