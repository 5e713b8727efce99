#pragma once

#include <string_view>
#include <vector>

#include "symbols/elf/elf_file.hpp"

namespace hotseam::symbols {

// For a file whose section headers were removed: a null section, .dynstr and .dynsym, found as the loader finds them.
// None if it has no exported names.
std::vector<Section> sections_of_dynamic_segment(std::string_view file);

}  // namespace hotseam::symbols
