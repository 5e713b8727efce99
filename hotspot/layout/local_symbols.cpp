#include "hotspot/layout/local_symbols.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/file.hpp"

namespace hotseam::hotspot {
namespace {

// Empty unless all are there.
template <class T>
std::vector<T> read_array(const UniqueFd& file, uint64_t offset, uint64_t bytes) {
  constexpr uint64_t kMostBytes = 64 << 20;
  std::vector<T> array(bytes <= kMostBytes ? bytes / sizeof(T) : 0);
  const size_t size = array.size() * sizeof(T);
  if (pread(file.get(), array.data(), size, static_cast<off_t>(offset)) != static_cast<ssize_t>(size)) array.clear();
  return array;
}

}  // namespace

LoadedLibrary LoadedLibrary::at(const void* address) {
  Dl_info library{};
  return dladdr(address, &library) != 0 ? LoadedLibrary{library.dli_fname, library.dli_fbase} : LoadedLibrary{};
}

LocalSymbols::LocalSymbols(const LoadedLibrary& library) {
  // The headers and the build-id.
  constexpr size_t kFirstBytes = 4096;
  const UniqueFd file(open(library.path.c_str(), O_RDONLY | O_CLOEXEC));
  const auto first = read_array<char>(file, 0, kFirstBytes);
  if (first.empty() || std::memcmp(first.data(), library.start, first.size()) != 0) return;

  const auto& header = *static_cast<const Elf64_Ehdr*>(library.start);
  const auto sections = read_array<Elf64_Shdr>(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  const auto table = std::ranges::find(sections, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return;
  bias_ = reinterpret_cast<Address>(library.start);
  symbols_ = read_array<Elf64_Sym>(file, table->sh_offset, table->sh_size);
  names_ = read_array<char>(file, sections[table->sh_link].sh_offset, sections[table->sh_link].sh_size);
  names_.push_back('\0');
}

Address LocalSymbols::address_of(std::string_view name) const {
  // libjvm has a great many, and nearly all are ruled out by their length.
  const char* names = names_.data();
  const size_t length = name.size();
  const size_t starts = names_.size() - std::min(names_.size(), length);
  for (const Elf64_Sym& symbol : symbols_) {
    const size_t start = symbol.st_name;
    if (start < starts && names[start + length] == '\0' && name == names + start) return bias_ + symbol.st_value;
  }
  return 0;
}

}  // namespace hotseam::hotspot
