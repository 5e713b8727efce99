// MiniDebugInfo: Fedora and its relatives keep the symbols of a stripped binary's local functions in a small ELF
// file, packed with xz into the section .gnu_debugdata.
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"
#include "symbols/elf/elf_file.hpp"

namespace hotseam::symbols {

inline constexpr std::string_view kMiniDebugInfoSection = ".gnu_debugdata";

// `packed` is the section of the binary at `path`. More than `limit` bytes or most_unpacked_bytes are refused.
Result<ElfFile> unpack_mini_debug_info(std::string_view packed, const std::string& path,
                                       size_t limit = size_t{256} << 20);

}  // namespace hotseam::symbols
