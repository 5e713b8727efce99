#pragma once

#include <cstdint>
#include <vector>

#include "symbols/elf/elf_file.hpp"

namespace hotseam::symbols {

struct PltStub {
  uint64_t address;
  uint64_t size;
  uint64_t slot;  // the address of the GOT entry that it jumps through
};

// Decodes the stubs of the procedure linkage table. The file may be for either processor.
std::vector<PltStub> find_plt_stubs(const ElfFile& binary);

}  // namespace hotseam::symbols
