#include "symbols/dwarf/dwarf_image.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/byte_reader.hpp"
#include "base/text.hpp"
#include "symbols/common/parallel.hpp"
#include "symbols/elf/stored_section.hpp"

namespace hotseam::symbols {
namespace {

// Where variables live (.debug_loc, .debug_loclists) and macros are of no use here, and are large.
constexpr std::array<std::string_view, 10> kNeededSections{
    ".debug_info",        ".debug_abbrev", ".debug_line",     ".debug_line_str", ".debug_str",
    ".debug_str_offsets", ".debug_ranges", ".debug_rnglists", ".debug_addr",     ".debug_types"};

struct Part {
  std::string_view name;
  StoredSection stored;
  uint64_t offset = 0;  // in the image
  Status unpacked = kOk;
};

// libdw finds .dwo files beside a file that it was given itself. But it would also inflate what is compressed, and
// would take whatever it finds for a dwz supplement that we have refused.
bool is_usable_by_libdw(const ElfFile& file) {
  return file.fd() >= 0 && std::none_of(file.sections().begin(), file.sections().end(), [](const Section& section) {
           return (section.header.sh_flags & SHF_COMPRESSED) != 0 || section.name.starts_with(".zdebug") ||
                  section.name == ".gnu_debugaltlink";
         });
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
  append_fixed(headers, header);
  append_fixed(headers, Elf64_Shdr{});

  std::string names(1, '\0');
  uint64_t offset = kHeadersRoom;
  for (Part& part : parts) {
    part.offset = offset;
    append_fixed(headers, Elf64_Shdr{.sh_name = static_cast<uint32_t>(names.size()),
                                     .sh_type = SHT_PROGBITS,
                                     .sh_offset = offset,
                                     .sh_size = part.stored.size,
                                     .sh_addralign = 1});
    names.append(part.name).push_back('\0');
    // At least one zero follows, which ends a damaged section's last string.
    offset += (part.stored.size / kAlignment + 1) * kAlignment;
  }
  append_fixed(headers, Elf64_Shdr{.sh_type = SHT_STRTAB,
                                   .sh_offset = headers.size() + sizeof(Elf64_Shdr),
                                   .sh_size = names.size(),
                                   .sh_addralign = 1});
  return headers + names;
}

}  // namespace

DwarfHandle::DwarfHandle(Elf* elf)
    : elf_(elf, &elf_end), dwarf_(elf != nullptr ? dwarf_begin_elf(elf, DWARF_C_READ, nullptr) : nullptr, &dwarf_end) {}

Error unusable_section(const ElfFile& file, std::string_view name, const Error& why) {
  return Error{"the section " + std::string(name) + " of " + quote(file.path()) + " " + why.message +
               "; install or build the file again"};
}

Result<DwarfImage> DwarfImage::load(const ElfFile& file, bool with_info) {
  DwarfImage image;
  image.file_ = &file;
  if (is_usable_by_libdw(file)) return image;

  std::vector<Part> parts;
  for (const std::string_view name : kNeededSections) {
    const Section& section = file.debug_section(name);
    if (section.bytes.empty()) continue;
    const auto stored = StoredSection::of(section);
    if (!stored) return unusable_section(file, name, stored.error());
    // A section with no bytes would get no data from libelf that open_with() could replace.
    const StoredSection stand_in{.payload = "?", .size = 1};
    const bool is_left_out = !with_info && name == ".debug_info";
    parts.push_back({name, is_left_out ? stand_in : *stored});
    image.was_inflated_ |= parts.back().stored.encoding != StoredSection::Encoding::kPlain;
  }
  if (parts.empty()) return Error{quote(file.path()) + " has no DWARF"};
  // One stream cannot be split between threads, so the largest starts first.
  std::sort(parts.begin(), parts.end(), [](const Part& a, const Part& b) { return a.stored.size > b.stored.size; });

  const std::string headers = lay_out(file, parts);
  auto memory = Mapping::of_zeros(parts.back().offset + parts.back().stored.size + 1);
  if (!memory) return Error{"no memory for the DWARF of " + quote(file.path()) + ": " + memory.error().message};
  headers.copy(memory->data(), headers.size());
  // Leaves one processor to the thread that streams .debug_info.
  run_jobs(parts.size(), useful_threads() - (with_info ? 0 : 1), [&](size_t job, size_t /*worker*/) {
    Part& part = parts[job];
    part.unpacked = part.stored.unpack(file, memory->data() + part.offset);
  });
  for (const Part& part : parts) {
    if (!part.unpacked) return unusable_section(file, part.name, part.unpacked.error());
  }
  const std::string_view bytes = memory->bytes();
  image.hold(std::move(*memory), bytes);
  return image;
}

std::optional<DwarfImage> DwarfImage::from_cache(const ElfFile& file, const CacheEntry& entry) {
  auto contents = entry.load();
  if (!contents) return std::nullopt;
  // It is checked a slice at a time, since little of it will be read again.
  constexpr uint64_t kSlice = uint64_t{2} << 20;
  CheckedBytes& checked = contents->bytes;
  for (uint64_t at = 0; at < checked.size(); at += kSlice) {
    contents->mapping.release(checked.read(at, std::min(kSlice, checked.size() - at)));
  }
  const std::string_view bytes = checked.read_all();
  if (bytes.empty()) return std::nullopt;
  DwarfImage image;
  image.file_ = &file;
  image.is_from_cache_ = true;
  image.hold(std::move(contents->mapping), bytes);
  return image;
}

void DwarfImage::hold(Mapping memory, std::string_view bytes) {
  memory_ = std::move(memory);
  bytes_ = bytes;
  const auto sections = ElfFile::from_memory(bytes, file_->path());
  if (!sections) return;
  abbreviations_ = sections->section(".debug_abbrev").bytes;
  for (size_t index = 0; index < sections->sections().size(); ++index) {
    if (sections->section_at(index).name == ".debug_info") info_index_ = index;
  }
}

Elf* DwarfImage::open_elf() const {
  static const bool libelf_ready = elf_version(EV_CURRENT) != EV_NONE;
  if (!libelf_ready) return nullptr;
  if (bytes_.empty()) return elf_begin(file_->fd(), ELF_C_READ_MMAP, nullptr);
  return elf_memory(memory_.data(), bytes_.size());
}

DwarfHandle DwarfImage::open() const {
  return DwarfHandle(open_elf());
}

DwarfHandle DwarfImage::open_with(const std::string& info) const {
  Elf* elf = open_elf();
  Elf_Scn* section = elf_getscn(elf, info_index_);
  // libdw asks for one or the other, depending on its version.
  for (Elf_Data* data : {elf_getdata(section, nullptr), elf_rawdata(section, nullptr)}) {
    if (data == nullptr) continue;
    data->d_buf = const_cast<char*>(info.data());
    data->d_size = info.size();
  }
  return DwarfHandle(elf);
}

}  // namespace hotseam::symbols
