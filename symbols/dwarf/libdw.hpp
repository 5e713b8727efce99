// The functions of libdw that are used, and those of libelf, which it loads.
#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>

#include "base/lazy_library.hpp"

namespace hotseam::symbols {

constexpr LazyLibrary kLibdw{"libdw.so.1"};
HOTSEAM_LAZY(kLibdw, dwarf_attr);
HOTSEAM_LAZY(kLibdw, dwarf_begin_elf);
HOTSEAM_LAZY(kLibdw, dwarf_child);
HOTSEAM_LAZY(kLibdw, dwarf_cu_getdwarf);
HOTSEAM_LAZY(kLibdw, dwarf_cu_info);
HOTSEAM_LAZY(kLibdw, dwarf_decl_line);
HOTSEAM_LAZY(kLibdw, dwarf_diecu);
HOTSEAM_LAZY(kLibdw, dwarf_end);
HOTSEAM_LAZY(kLibdw, dwarf_filesrc);
HOTSEAM_LAZY(kLibdw, dwarf_formref_die);
HOTSEAM_LAZY(kLibdw, dwarf_formstring);
HOTSEAM_LAZY(kLibdw, dwarf_formudata);
HOTSEAM_LAZY(kLibdw, dwarf_getelf);
HOTSEAM_LAZY(kLibdw, dwarf_getsrc_die);
HOTSEAM_LAZY(kLibdw, dwarf_getsrcfiles);
HOTSEAM_LAZY(kLibdw, dwarf_getsrclines);
HOTSEAM_LAZY(kLibdw, dwarf_hasattr);
HOTSEAM_LAZY(kLibdw, dwarf_lineaddr);
HOTSEAM_LAZY(kLibdw, dwarf_linediscriminator);
HOTSEAM_LAZY(kLibdw, dwarf_lineendsequence);
HOTSEAM_LAZY(kLibdw, dwarf_lineno);
HOTSEAM_LAZY(kLibdw, dwarf_linesrc);
HOTSEAM_LAZY(kLibdw, dwarf_nextcu);
HOTSEAM_LAZY(kLibdw, dwarf_offdie);
HOTSEAM_LAZY(kLibdw, dwarf_onesrcline);
HOTSEAM_LAZY(kLibdw, dwarf_ranges);
HOTSEAM_LAZY(kLibdw, dwarf_setalt);
HOTSEAM_LAZY(kLibdw, dwarf_siblingof);
HOTSEAM_LAZY(kLibdw, dwarf_srclang);
HOTSEAM_LAZY(kLibdw, dwarf_tag);
HOTSEAM_LAZY(kLibdw, elf_begin);
HOTSEAM_LAZY(kLibdw, elf_end);
HOTSEAM_LAZY(kLibdw, elf_getdata);
HOTSEAM_LAZY(kLibdw, elf_getscn);
HOTSEAM_LAZY(kLibdw, elf_getshdrstrndx);
HOTSEAM_LAZY(kLibdw, elf_memory);
HOTSEAM_LAZY(kLibdw, elf_nextscn);
HOTSEAM_LAZY(kLibdw, elf_rawdata);
HOTSEAM_LAZY(kLibdw, elf_strptr);
HOTSEAM_LAZY(kLibdw, elf_version);
HOTSEAM_LAZY(kLibdw, gelf_getshdr);

}  // namespace hotseam::symbols
