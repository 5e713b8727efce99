#include "symbols/elf/elf_file.hpp"

#include <sys/auxv.h>

#include <algorithm>

#include "base/byte_reader.hpp"
#include "base/text.hpp"
#include "symbols/elf/dynamic_segment.hpp"

namespace hotseam::symbols {
namespace {

constexpr Section kNoSection;

std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size) {
  ByteReader reader(bytes);
  reader.bytes(offset);
  return reader.bytes(size);
}

std::string_view build_id_in(std::string_view notes, uint64_t alignment) {
  ByteReader reader(notes);
  const auto padded = [&](uint64_t size) {
    const std::string_view field = reader.bytes(size);
    reader.bytes(-(notes.size() - reader.remaining()) % (alignment == 8 ? 8 : 4));
    return field;
  };
  while (reader.remaining() > 0) {
    const auto note = reader.fixed<Elf64_Nhdr>();
    const std::string_view owner = padded(note.n_namesz);
    const std::string_view value = padded(note.n_descsz);
    if (note.n_type == NT_GNU_BUILD_ID && string_at(owner, 0) == "GNU") return value;
  }
  return {};
}

}  // namespace

std::string_view string_at(std::string_view table, uint64_t offset) {
  const size_t end = table.find('\0', offset);
  return end == std::string_view::npos ? std::string_view() : table.substr(offset, end - offset);
}

Result<ElfFile> ElfFile::open(const std::string& path) {
  auto fd = open_regular_file(path);
  if (!fd) return fd.error();
  auto mapping = Mapping::of_file(fd->get());
  if (!mapping) return Error{"cannot read " + quote(path) + ": " + mapping.error().message};
  auto file = from_memory(mapping->bytes(), path);
  if (file) {
    file->fd_ = std::move(*fd);
    file->mapping_ = std::move(*mapping);
  }
  return file;
}

Result<ElfFile> ElfFile::from_memory(std::string_view bytes, const std::string& name) {
  if (!bytes.starts_with(ELFMAG)) return Error{quote(name) + " is not an ELF file"};
  const auto header = ByteReader(bytes).fixed<Elf64_Ehdr>();
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB) {
    return Error{quote(name) + " is not a 64-bit little-endian ELF file"};
  }
  ElfFile file;
  file.path_ = name;
  file.bytes_ = bytes;
  if (auto status = file.read_sections(header); !status) return status.error();
  file.find_build_id(header);
  return file;
}

Result<ElfFile> ElfFile::holding(std::string bytes, const std::string& name) {
  auto held = std::make_unique<const std::string>(std::move(bytes));
  auto file = from_memory(*held, name);
  if (file) file->held_ = std::move(held);
  return file;
}

Result<ElfFile> ElfFile::of_this_vdso() {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return Error{"this kernel has no vDSO"};
  // The kernel maps the whole file, which ends with the section headers.
  const size_t size = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr);
  return from_memory({reinterpret_cast<const char*>(header), size}, "[vdso]");
}

Status ElfFile::read_sections(const Elf64_Ehdr& header) {
  if (header.e_shoff == 0) {
    sections_ = sections_of_dynamic_segment(bytes_);
    return kOk;
  }
  const Error damaged{quote(path_) + " is cut short or damaged; install it again"};
  ByteReader table(bytes_);
  table.bytes(header.e_shoff);
  // Numbers too large for the file's header are in the first section's.
  const auto first = ByteReader(table).fixed<Elf64_Shdr>();
  const uint64_t count = header.e_shnum != 0 ? header.e_shnum : first.sh_size;
  const uint64_t names_index = header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : first.sh_link;
  if (header.e_shentsize != sizeof(Elf64_Shdr) || count > table.remaining() / sizeof(Elf64_Shdr)) return damaged;

  sections_.resize(count);
  for (Section& section : sections_) {
    section.header = table.fixed<Elf64_Shdr>();
    if (section.is_code()) code_.push_back(section.header);
    if (section.header.sh_type == SHT_NOBITS || section.header.sh_type == SHT_NULL) continue;
    section.bytes = slice(bytes_, section.header.sh_offset, section.header.sh_size);
    if (section.bytes.size() != section.header.sh_size) return damaged;
  }
  const std::string_view names = section_at(names_index).bytes;
  for (Section& section : sections_) section.name = string_at(names, section.header.sh_name);
  return kOk;
}

void ElfFile::find_build_id(const Elf64_Ehdr& header) {
  for (const Section& section : sections_) {
    if (section.header.sh_type != SHT_NOTE) continue;
    build_id_ = build_id_in(section.bytes, section.header.sh_addralign);
    if (!build_id_.empty()) return;
  }
  ByteReader segments(slice(bytes_, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)));
  while (segments.remaining() > 0 && build_id_.empty()) {
    const auto segment = segments.fixed<Elf64_Phdr>();
    if (segment.p_type != PT_NOTE) continue;
    build_id_ = build_id_in(slice(bytes_, segment.p_offset, segment.p_filesz), segment.p_align);
  }
}

const Section& ElfFile::section(std::string_view name) const {
  const auto found = std::find_if(sections_.begin(), sections_.end(), [&](const Section& s) { return s.name == name; });
  return found != sections_.end() ? *found : kNoSection;
}

const Section& ElfFile::section_at(uint64_t index) const {
  return index < sections_.size() ? sections_[index] : kNoSection;
}

const Section& ElfFile::debug_section(std::string_view name) const {
  const Section& plain = section(name);
  return !plain.bytes.empty() ? plain : section(".z" + std::string(name.substr(1)));
}

bool ElfFile::is_code(uint64_t address) const {
  return std::any_of(code_.begin(), code_.end(), [&](const Elf64_Shdr& s) { return address - s.sh_addr < s.sh_size; });
}

uint64_t ElfFile::first_code_address() const {
  uint64_t first = UINT64_MAX;
  for (const Elf64_Shdr& section : code_) first = std::min(first, section.sh_addr);
  return first;
}

}  // namespace hotseam::symbols
