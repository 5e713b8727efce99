#pragma once

#include <elf.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_reader.hpp"
#include "base/file.hpp"
#include "base/result.hpp"
#include "symbols/common/mapping.hpp"

namespace hotseam::symbols {

struct Section {
  std::string_view name;
  std::string_view bytes;  // as stored; empty if the file does not hold them
  Elf64_Shdr header{};

  bool is_code() const { return (header.sh_flags & SHF_EXECINSTR) != 0 && (header.sh_flags & SHF_ALLOC) != 0; }
};

// The string that starts at `offset`; empty if it starts or ends outside the table.
std::string_view string_at(std::string_view table, uint64_t offset);

// The sections of a 64-bit little-endian ELF file, checked against its size.
class ElfFile {
 public:
  static Result<ElfFile> open(const std::string& path);
  // `bytes` must outlive the result. `name` stands for the path.
  static Result<ElfFile> from_memory(std::string_view bytes, const std::string& name);
  static Result<ElfFile> holding(std::string bytes, const std::string& name);
  static Result<ElfFile> of_this_vdso();

  const std::string& path() const { return path_; }
  int fd() const { return fd_.get(); }  // -1 for one in memory
  std::string_view bytes() const { return bytes_; }
  std::string_view build_id() const { return build_id_; }
  uint16_t machine() const { return ByteReader(bytes_).fixed<Elf64_Ehdr>().e_machine; }
  const std::vector<Section>& sections() const { return sections_; }

  // These give an empty section if there is no such one.
  const Section& section(std::string_view name) const;
  const Section& section_at(uint64_t index) const;
  // Of ".debug_info", also finds the older compressed form ".zdebug_info".
  const Section& debug_section(std::string_view name) const;

  bool has_dwarf() const { return !debug_section(".debug_info").bytes.empty(); }
  bool is_code(uint64_t address) const;
  uint64_t first_code_address() const;

  // Says that a part of bytes() will not be read again soon.
  void release(std::string_view part) const { mapping_.release(part); }

 private:
  Status read_sections(const Elf64_Ehdr& header);
  void find_build_id(const Elf64_Ehdr& header);

  std::string path_;
  UniqueFd fd_;
  Mapping mapping_;
  std::unique_ptr<const std::string> held_;
  std::string_view bytes_;
  std::string_view build_id_;
  std::vector<Section> sections_;
  std::vector<Elf64_Shdr> code_;
};

}  // namespace hotseam::symbols
