// For the option asm: the machine code of a recording's hottest native functions, from their binaries.
#pragma once

#include <functional>
#include <span>

#include "recording/finish.hpp"
#include "unwind/common/elf_image.hpp"

namespace hotseam::cli {

struct OpenBinary {
  std::unique_ptr<unwind::ElfImage> image;  // null if it is not to be had
  // The functions at each file address, from the innermost.
  std::function<std::vector<std::vector<recording::SourceFrame>>(std::span<const uint64_t>)> look_up;
};

std::vector<MachineCode> read_native_code(const recording::Recording& recording,
                                          const std::function<OpenBinary(uint32_t module)>& open);

}  // namespace hotseam::cli
