// A loaded ELF file, read from its own program headers in memory.
#pragma once

#include <elf.h>

#include <algorithm>

#include "unwind/common/frame.hpp"

namespace hotseam::unwind {

struct ModuleImage {
  AddressRange range;
  Address bias = 0;
  Address program_headers = 0;
  Address dynamic = 0;
  Address eh_frame_hdr = 0;  // 0 if it has none
  TextRef build_id;
  Address code_end = 0;  // past it there is only data

  // The kernel leaves a hole before an old loader's data, in which other libraries may lie.
  bool has_code_at(Address address) const { return address >= range.start && address < code_end; }
};

template <Memory M>
TextRef build_id_in_notes(Reads<M>& in, AddressRange notes, uint64_t alignment) {
  constexpr uint32_t kGnu = 0x00554e47;
  const auto aligned = [&](Address address) { return (address + alignment - 1) & ~(alignment - 1); };
  notes.end = std::min(notes.end, notes.start + 4096);
  for (Address note = notes.start; notes.contains(note) && in.ok();) {
    const Address name = note + sizeof(Elf64_Nhdr);
    const TextRef contents{aligned(name + in.u32(note + offsetof(Elf64_Nhdr, n_namesz))),
                           in.u32(note + offsetof(Elf64_Nhdr, n_descsz))};
    const bool is_build_id = in.u32(note + offsetof(Elf64_Nhdr, n_type)) == NT_GNU_BUILD_ID && in.u32(name) == kGnu;
    if (is_build_id && contents.size <= 64 && in.ok()) return contents;
    note = aligned(contents.address + contents.size);
  }
  return {};
}

// `table` is the address of the program headers. Without it they must lie as far from the header as in the file, which
// patchelf does not always leave so.
template <Memory M>
std::optional<ModuleImage> read_module_image(const M& memory, Address header, Address bias, Address table = 0) {
  constexpr uint32_t kElfMagic = 0x464c457f;
  Reads in(memory);
  if (in.u32(header) != kElfMagic) return std::nullopt;
  if (table == 0) table = header + in.word(header + offsetof(Elf64_Ehdr, e_phoff));
  const uint16_t count = in.u16(header + offsetof(Elf64_Ehdr, e_phnum));

  ModuleImage image{.range = {header, header}, .bias = bias, .program_headers = table};
  for (uint16_t i = 0; i < count && in.ok(); ++i) {
    const Address entry = table + i * sizeof(Elf64_Phdr);
    const uint32_t type = in.u32(entry + offsetof(Elf64_Phdr, p_type));
    const Address start = bias + in.word(entry + offsetof(Elf64_Phdr, p_vaddr));
    const Address end = start + in.word(entry + offsetof(Elf64_Phdr, p_memsz));
    if (type == PT_LOAD) image.range.end = std::max(image.range.end, end);
    const bool is_data = (in.u32(entry + offsetof(Elf64_Phdr, p_flags)) & (PF_W | PF_X)) == PF_W;
    if (type == PT_LOAD && !is_data) image.code_end = std::max(image.code_end, end);
    if (type == PT_DYNAMIC) image.dynamic = start;
    if (type == PT_GNU_EH_FRAME) image.eh_frame_hdr = start;
    if (type == PT_NOTE && image.build_id.size == 0) {
      const uint64_t alignment = in.word(entry + offsetof(Elf64_Phdr, p_align)) == 8 ? 8 : 4;
      Reads notes(memory);
      image.build_id = build_id_in_notes(notes, {start, end}, alignment);
      // Notes need not be loaded. If they are, the module must not pass for one that has no build-id.
      if (!notes.ok() && image.range.contains(start)) in.fail();
    }
  }
  return in.ok() ? std::optional(image) : std::nullopt;
}

// Hears of each module and native site at first sight, and names it. 0 means that it could not be recorded.
class NativeCatalog {
 public:
  virtual Id define_module(const ModuleImage& image, TextRef path) = 0;
  virtual Id define_native_site(Id module, Address file_address) = 0;

 protected:
  ~NativeCatalog() = default;
};

}  // namespace hotseam::unwind
