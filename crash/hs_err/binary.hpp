// A binary on this machine, as far as comparing it with a log needs. Addresses are the file's own.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "symbols/common/address_ranges.hpp"
#include "symbols/dwarf/settings.hpp"
#include "symbols/elf/elf_file.hpp"

namespace hotseam::hs_err {

constexpr uint64_t kPageBytes = 4096;

class Binary {
 public:
  using Function = symbols::AddressRange<std::string_view>;

  static Result<Binary> open(const std::string& path, const symbols::Settings& settings);

  const symbols::ElfFile& file() const { return file_; }
  const std::vector<Elf64_Phdr>& segments() const { return segments_; }
  // What a log's offsets count from: 0, but 0x400000 or so in an executable that is not position-independent.
  uint64_t image_start() const { return segments_.front().p_vaddr / kPageBytes * kPageBytes; }
  // Else it is for x86-64.
  bool is_aarch64() const { return file_.machine() == EM_AARCH64; }
  // A separate debug file has none.
  bool has_code() const { return has_code_; }
  bool is_code(uint64_t address) const;
  // Empty unless the file holds them all.
  std::string_view code_at(uint64_t address, uint64_t size) const;

  const Function* function_at(uint64_t address);
  // As the symbol tables spell them.
  std::vector<std::string_view> names_starting_at(uint64_t address);
  bool has_function_named(std::string_view name);

 private:
  Binary(symbols::ElfFile file, symbols::Settings settings) : file_(std::move(file)), settings_(std::move(settings)) {}

  const std::vector<Function>& functions();

  symbols::ElfFile file_;
  symbols::Settings settings_;
  std::optional<symbols::ElfFile> debug_file_;
  std::vector<Elf64_Phdr> segments_;
  bool has_code_ = false;
  std::optional<std::vector<Function>> functions_;
};

}  // namespace hotseam::hs_err
