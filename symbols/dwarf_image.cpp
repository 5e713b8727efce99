#include "symbols/dwarf_image.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "base/byte_reader.hpp"
#include "base/text.hpp"
#include "symbols/parallel.hpp"
#include "symbols/stored_section.hpp"

namespace hotseam::symbols {
namespace {

// Where variables live (.debug_loc, .debug_loclists) and macros are of no use here, and are large.
constexpr std::array<std::string_view, 11> kNeededSections{
    ".debug_info",    ".debug_abbrev", ".debug_line",     ".debug_line_str", ".debug_str",  ".debug_str_offsets",
    ".debug_aranges", ".debug_ranges", ".debug_rnglists", ".debug_addr",     ".debug_types"};

struct Part {
  std::string_view name;
  StoredSection stored;
  uint64_t offset = 0;  // in the image
  Status unpacked = kOk;
};

Error unusable(const ElfFile& file, std::string_view section, const Error& why) {
  return Error{"the section " + std::string(section) + " of " + quote(file.path()) + " " + why.message +
               "; install or build the file again"};
}

// libdw finds .dwo files beside a file that it was given itself. But it would also inflate what is compressed, and
// would take whatever it finds for a dwz supplement that we have refused.
bool serves_as_it_is(const ElfFile& file) {
  return file.fd() >= 0 && std::none_of(file.sections().begin(), file.sections().end(), [](const Section& section) {
           return (section.header.sh_flags & SHF_COMPRESSED) != 0 || section.name.starts_with(".zdebug") ||
                  section.name == ".gnu_debugaltlink";
         });
}

template <class T>
void append(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// Gives each part its offset, and returns the headers that start the image.
std::string lay_out(const ElfFile& file, std::vector<Part>& parts) {
  constexpr uint64_t kHeadersRoom = 4096;
  constexpr uint64_t kAlignment = 64;
  auto header = ByteReader(file.bytes()).fixed<Elf64_Ehdr>();
  header.e_phoff = header.e_phnum = 0;
  header.e_shoff = sizeof header;
  header.e_shnum = parts.size() + 2;
  header.e_shstrndx = parts.size() + 1;
  std::string headers;
  append(headers, header);
  append(headers, Elf64_Shdr{});

  std::string names(1, '\0');
  uint64_t offset = kHeadersRoom;
  for (Part& part : parts) {
    part.offset = offset;
    append(headers, Elf64_Shdr{.sh_name = static_cast<uint32_t>(names.size()),
                               .sh_type = SHT_PROGBITS,
                               .sh_offset = offset,
                               .sh_size = part.stored.size,
                               .sh_addralign = 1});
    names.append(part.name).push_back('\0');
    // At least one zero follows, which ends a damaged section's last string.
    offset += (part.stored.size / kAlignment + 1) * kAlignment;
  }
  append(headers, Elf64_Shdr{.sh_type = SHT_STRTAB,
                             .sh_offset = headers.size() + sizeof(Elf64_Shdr),
                             .sh_size = names.size(),
                             .sh_addralign = 1});
  return headers + names;
}

}  // namespace

DwarfHandle::DwarfHandle(Elf* elf)
    : elf_(elf, &elf_end), dwarf_(elf != nullptr ? dwarf_begin_elf(elf, DWARF_C_READ, nullptr) : nullptr, &dwarf_end) {}

Result<DwarfImage> DwarfImage::load(const ElfFile& file) {
  DwarfImage image;
  image.file_ = &file;
  if (serves_as_it_is(file)) {
    image.aranges_ = file.section(".debug_aranges").bytes;
    return image;
  }

  std::vector<Part> parts;
  for (const std::string_view name : kNeededSections) {
    const Section& section = file.debug_section(name);
    if (section.bytes.empty()) continue;
    const auto stored = StoredSection::of(section);
    if (!stored) return unusable(file, name, stored.error());
    parts.push_back({name, *stored});
  }
  if (parts.empty()) return Error{quote(file.path()) + " has no DWARF"};
  // One stream cannot be split between threads, so the largest starts first.
  std::sort(parts.begin(), parts.end(), [](const Part& a, const Part& b) { return a.stored.size > b.stored.size; });

  const std::string headers = lay_out(file, parts);
  auto memory = Mapping::of_zeros(parts.back().offset + parts.back().stored.size + 1);
  if (!memory) return Error{"no memory for the DWARF of " + quote(file.path()) + ": " + memory.error().message};
  headers.copy(memory->data(), headers.size());
  run_jobs(parts.size(), useful_threads(), [&](size_t job, size_t /*worker*/) {
    Part& part = parts[job];
    part.unpacked = part.stored.unpack(file, memory->data() + part.offset);
  });
  for (const Part& part : parts) {
    if (!part.unpacked) return unusable(file, part.name, part.unpacked.error());
    if (part.name == ".debug_aranges") image.aranges_ = memory->bytes().substr(part.offset, part.stored.size);
  }
  image.unpacked_ = std::move(*memory);
  return image;
}

DwarfHandle DwarfImage::open() const {
  static const bool libelf_ready = elf_version(EV_CURRENT) != EV_NONE;
  if (!libelf_ready) return DwarfHandle();
  if (unpacked_.data() == nullptr) return DwarfHandle(elf_begin(file_->fd(), ELF_C_READ_MMAP, nullptr));
  return DwarfHandle(elf_memory(unpacked_.data(), unpacked_.bytes().size()));
}

}  // namespace hotseam::symbols
