#include "crash/hs_err/binary.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "base/byte_reader.hpp"
#include "base/text.hpp"
#include "symbols/dwarf/debug_files.hpp"

namespace hotseam::hs_err {
namespace {

void add_functions(const symbols::ElfFile& file, std::string_view table_name, std::vector<Binary::Function>& to) {
  const symbols::Section& table = file.section(table_name);
  const std::string_view names = file.section_at(table.header.sh_link).bytes;
  to.reserve(to.size() + table.bytes.size() / sizeof(Elf64_Sym));
  for (ByteReader reader(table.bytes); reader.remaining() >= sizeof(Elf64_Sym);) {
    const auto symbol = reader.fixed<Elf64_Sym>();
    if (!file.section_at(symbol.st_shndx).is_code() || symbol.st_name == 0 || symbol.st_name >= names.size()) continue;
    // The name's end is found when it is needed, which leaves most of the table's pages unread.
    to.push_back({symbol.st_value, symbol.st_value + symbol.st_size, names.substr(symbol.st_name)});
  }
}

std::string_view name_of(const Binary::Function& function) {
  const std::string_view name = symbols::string_at(function.value, 0);
  return name.substr(0, name.find('@'));
}

}  // namespace

Result<Binary> Binary::open(const std::string& path, const symbols::Settings& settings) {
  // The path comes from the log, and merely opening a device or a FIFO can block or have effects.
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return system_error("cannot read " + quote(path));
  if (!S_ISREG(status.st_mode)) return Error{quote(path) + " is not a regular file"};
  Result<symbols::ElfFile> file = symbols::ElfFile::open(path);
  if (!file) return file.error();

  Binary binary(std::move(*file), settings);
  const auto header = ByteReader(binary.file_.bytes()).fixed<Elf64_Ehdr>();
  if (header.e_machine != EM_X86_64 && header.e_machine != EM_AARCH64) {
    return Error{quote(path) + " is neither for x86-64 nor for aarch64"};
  }
  ByteReader table(binary.file_.bytes());
  table.bytes(header.e_phoff);
  for (size_t i = 0; i < header.e_phnum && table.ok(); ++i) {
    const auto segment = table.fixed<Elf64_Phdr>();
    if (segment.p_type == PT_LOAD) binary.segments_.push_back(segment);
  }
  if (binary.segments_.empty()) return Error{quote(path) + " is neither a library nor an executable"};
  binary.has_code_ = binary.file_.section(".text").header.sh_type != SHT_NOBITS;
  return binary;
}

bool Binary::is_code(uint64_t address) const {
  return std::any_of(segments_.begin(), segments_.end(), [&](const Elf64_Phdr& segment) {
    return (segment.p_flags & PF_X) != 0 && address - segment.p_vaddr < segment.p_memsz;
  });
}

std::string_view Binary::code_at(uint64_t address, uint64_t size) const {
  for (const Elf64_Phdr& segment : segments_) {
    if (!has_code_ || (segment.p_flags & PF_X) == 0 || address - segment.p_vaddr >= segment.p_filesz) continue;
    ByteReader file(file_.bytes());
    file.bytes(segment.p_offset);
    ByteReader code(file.bytes(segment.p_filesz));
    code.bytes(address - segment.p_vaddr);
    return code.bytes(size);
  }
  return {};
}

const std::vector<Binary::Function>& Binary::functions() {
  if (functions_) return *functions_;
  if (file_.section(".symtab").bytes.empty()) {
    std::vector<std::string> told_by_the_symbolizer;
    debug_file_ = symbols::DebugFileFinder(settings_, told_by_the_symbolizer).on_disk(file_.build_id(), &file_);
  }
  std::vector<Function>& functions = functions_.emplace();
  add_functions(debug_file_ ? *debug_file_ : file_, ".symtab", functions);
  add_functions(file_, ".dynsym", functions);
  symbols::sort_ranges<std::string_view>(functions);
  return functions;
}

const Binary::Function* Binary::function_at(uint64_t address) {
  return symbols::best_covering<std::string_view>(
      functions(), address, [](const Function& a, const Function& b) { return a.end - a.begin < b.end - b.begin; });
}

std::vector<std::string_view> Binary::names_starting_at(uint64_t address) {
  const std::vector<Function>& all = functions();
  std::vector<std::string_view> names;
  auto at = std::partition_point(all.begin(), all.end(), [&](const Function& f) { return f.begin < address; });
  for (; at != all.end() && at->begin == address; ++at) names.push_back(name_of(*at));
  return names;
}

bool Binary::has_function_named(std::string_view name) {
  const std::vector<Function>& all = functions();
  return std::any_of(all.begin(), all.end(),
                     [&](const Function& f) { return f.value.starts_with(name) && name_of(f) == name; });
}

}  // namespace hotseam::hs_err
