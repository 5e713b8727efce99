#include "agent/files/rescued_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "agent/patch/loaded_module.hpp"
#include "base/module_identity.hpp"
#include "base/text.hpp"

namespace hotseam::agent {
namespace {

using unwind::Address;
using unwind::AddressRange;

// Copies are in memory, and count toward a container's limit.
constexpr size_t kMostCopiedBytes = 128 << 20;

// The private mappings from offset 0 of deleted files.
std::vector<AddressRange> starts_of_deleted_files() {
  std::vector<AddressRange> found;
  const Result<std::string> maps = read_file("/proc/self/maps");
  if (!maps) return found;
  for (const std::string_view line : split(*maps, '\n')) {
    if (!line.ends_with(" (deleted)") || line.find("p 00000000 ") == std::string_view::npos) continue;
    char* dash = nullptr;
    const Address start = std::strtoull(line.data(), &dash, 16);
    found.push_back({start, std::strtoull(dash + 1, nullptr, 16)});
  }
  return found;
}

// Whether the page is in memory and still the file's own, not a changed copy.
bool is_clean(Address page) {
  constexpr uint64_t kPresentAndOfFile = uint64_t{1} << 63 | uint64_t{1} << 61;
  const UniqueFd map(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC));
  uint64_t entry = 0;
  return pread(map.get(), &entry, sizeof entry, static_cast<off_t>(page / unwind::page_size() * sizeof entry)) ==
             sizeof entry &&
         (entry & kPresentAndOfFile) == kPresentAndOfFile;
}

// The loader maps no symbol table, and only a privileged user may open a deleted file. But from Linux 5.13 on, mremap
// gives a second mapping of a page, which can grow over the whole file. The first reads its page from the file again.
// The caller keeps the module loaded. Empty if it cannot be done.
std::string_view map_whole_file(Address header, size_t most_bytes) {
  constexpr int kDontUnmap = 4;
  const size_t page_size = unwind::page_size();
  auto* elf = reinterpret_cast<Elf64_Ehdr*>(header);
  const size_t size = elf->e_shoff + size_t{elf->e_shnum} * sizeof(Elf64_Shdr);
  if (size < page_size || size > most_bytes || !is_clean(header)) return {};
  void* page = mremap(elf, page_size, page_size, MREMAP_MAYMOVE | kDontUnmap, nullptr);
  if (page == MAP_FAILED) return {};
  // Tools that edit a library add to its end, after the section headers.
  void* whole = mremap(page, page_size, most_bytes, MREMAP_MAYMOVE);
  if (whole != MAP_FAILED) return {static_cast<const char*>(whole), most_bytes};
  munmap(page, page_size);
  return {};
}

UniqueFd copy_file_at(Address header, size_t& room) {
  constexpr unsigned kCloseOnExec = 1;
  std::string_view mapped;
  for_each_module([&](const dl_phdr_info& info) {
    if (LoadedModule(info).header() != header) return true;
    mapped = map_whole_file(header, room);
    return false;
  });
  if (mapped.empty()) return {};
  UniqueFd copy(static_cast<int>(syscall(unwind::kMemfdCreateCall, "hotseam", kCloseOnExec)));
  // It stops short where the file ends.
  const ssize_t size = write(copy.get(), mapped.data(), mapped.size());
  munmap(const_cast<char*>(mapped.data()), mapped.size());
  if (size <= 0) return {};
  room -= size;
  return copy;
}

bool is_a_library(Address header) {
  bool found = false;
  for_each_module([&](const dl_phdr_info& info) { return !(found = LoadedModule(info).header() == header); });
  return found;
}

}  // namespace

RescuedFiles::RescuedFiles() {
  size_t room = kMostCopiedBytes;
  for (const AddressRange mapping : starts_of_deleted_files()) {
    if (!is_a_library(mapping.start)) continue;
    const std::string link = "/proc/self/map_files/" + hex(mapping.start) + "-" + hex(mapping.end);
    UniqueFd file(open(link.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) file = copy_file_at(mapping.start, room);
    if (file) files_.push_back(std::move(file));
  }
}

std::string RescuedFiles::variable() const {
  std::string entry = std::string(kRescuedFilesVariable) + "=";
  for (const UniqueFd& file : files_) {
    entry += "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file.get()) + ":";
  }
  return entry;
}

}  // namespace hotseam::agent
