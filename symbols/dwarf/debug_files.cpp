#include "symbols/dwarf/debug_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "base/byte_reader.hpp"
#include "base/checksum.hpp"
#include "base/text.hpp"
#include "symbols/elf/mini_debug_info.hpp"

namespace hotseam::symbols {
namespace {

constexpr std::string_view kSystemDebugFolder = "/usr/lib/debug/";

struct DebugLink {
  std::string_view name;
  uint32_t crc = 0;
};

DebugLink debug_link_of(const ElfFile& binary) {
  const std::string_view bytes = binary.section(".gnu_debuglink").bytes;
  const std::string_view name = string_at(bytes, 0);
  ByteReader reader(bytes);
  reader.bytes((name.size() + 4) / 4 * 4);
  const auto crc = reader.fixed<uint32_t>();
  return reader.ok() ? DebugLink{name, crc} : DebugLink{};
}

struct SupplementLink {
  std::string_view path;
  std::string_view id;
};

// DWARF 5's form of the link. The supplement has the section too, with no path.
SupplementLink standard_link_of(const ElfFile& file) {
  const std::string_view bytes = file.section(".debug_sup").bytes;
  constexpr size_t kPathOffset = 3;  // after the version and a flag
  const std::string_view path = string_at(bytes, kPathOffset);
  ByteReader reader(bytes);
  reader.bytes(kPathOffset + path.size() + 1);
  return {path, reader.bytes(reader.uleb128())};
}

SupplementLink supplement_link_of(const ElfFile& file) {
  const std::string_view bytes = file.section(".gnu_debugaltlink").bytes;
  const std::string_view path = string_at(bytes, 0);
  return path.empty() ? standard_link_of(file) : SupplementLink{path, bytes.substr(path.size() + 1)};
}

}  // namespace

std::string real_folder_of(const std::string& path) {
  std::error_code error;
  const auto real = std::filesystem::canonical(path, error);
  return folder_of(error ? absolute_path(path) : real.string());
}

bool needs_supplement(const ElfFile& file) {
  return !supplement_link_of(file).path.empty();
}

std::optional<ElfFile> DebugFileFinder::on_disk(std::string_view build_id, const ElfFile* binary) {
  std::optional<ElfFile> found = local_file(build_id, binary);
  if (found || binary == nullptr) return found;
  report_other_builds(*binary);
  return embedded_file(*binary);
}

// Files of another build are the likeliest reason why nothing is found in a symbol store.
void DebugFileFinder::report_other_builds(const ElfFile& binary) {
  const std::string name(base_name(binary.path()));
  for (const std::string& each : {name, name + ".debug"}) {
    for (const std::string& path : store_.files_named(each)) {
      const auto file = ElfFile::open(path);
      if (file && file->build_id() != binary.build_id()) return report_mismatch(path, "build-id");
    }
  }
}

std::optional<ElfFile> DebugFileFinder::fetched_file(std::string_view build_id, const std::string& described) {
  if (store_.debuginfod() == nullptr) return std::nullopt;
  const auto path = store_.debuginfod()->fetch(build_id);
  if (!path) {
    problems_.push_back("debuginfod gave no debug file for " + described + ": " + path.error().message);
    return std::nullopt;
  }
  auto file = open_if_there(*path);
  if (!file || file->build_id() == build_id || standard_link_of(*file).id == build_id) return file;
  report_mismatch(*path, "build-id");
  return std::nullopt;
}

std::optional<ElfFile> DebugFileFinder::embedded_file(const ElfFile& binary) {
  const std::string_view packed = binary.section(kMiniDebugInfoSection).bytes;
  if (packed.empty() || !binary.section(".symtab").bytes.empty()) return std::nullopt;
  auto file = unpack_mini_debug_info(packed, binary.path());
  if (!file) {
    problems_.push_back(file.error().message);
  } else if (!file->build_id().empty() && file->build_id() != binary.build_id()) {
    problems_.push_back("the MiniDebugInfo of " + quote(binary.path()) +
                        " is not used: its build-id is that of another build; install the binary's debug file");
  } else {
    return std::move(*file);
  }
  return std::nullopt;
}

std::optional<ElfFile> DebugFileFinder::local_file(std::string_view build_id, const ElfFile* binary) {
  std::optional<ElfFile> best;
  const auto ends_search = [&](ElfFile& file) {
    // A store may also hold the stripped binary itself.
    if (file.has_dwarf() || (!best && !file.section(".symtab").bytes.empty())) best = std::move(file);
    return best && best->has_dwarf();
  };
  for (const std::string& path : paths_by_build_id(build_id)) {
    auto file = open_if_there(path);
    if (!file) continue;
    if (file->build_id() != build_id) {
      report_mismatch(path, "build-id");
    } else if (ends_search(*file)) {
      return best;
    }
  }
  if (binary == nullptr) return best;
  const DebugLink link = debug_link_of(*binary);
  if (link.name.empty()) return best;
  for (const std::string& path : paths_by_link(*binary, link.name)) {
    auto file = open_if_there(path);
    if (!file || file->bytes() == binary->bytes()) continue;  // the link may hold the binary's own name
    if (!build_id.empty() && !file->build_id().empty() && file->build_id() != build_id) {
      report_mismatch(path, "build-id");
    } else if (crc32(file->bytes()) != link.crc) {
      report_mismatch(path, "checksum");
    } else if (ends_search(*file)) {
      break;
    }
  }
  return best;
}

std::optional<ElfFile> DebugFileFinder::supplement(const ElfFile& file) {
  const SupplementLink link = supplement_link_of(file);
  if (link.path.empty()) return std::nullopt;
  std::vector<std::string> paths = paths_by_build_id(link.id);
  if (link.path.starts_with(kSystemDebugFolder)) {
    const std::string inside(link.path.substr(kSystemDebugFolder.size() - 1));
    for (const std::string& folder : folders_) paths.push_back(folder + inside);
  }
  const std::string named = std::filesystem::path(real_folder_of(file.path())) / link.path;
  if (std::find(paths.begin(), paths.end(), named) == paths.end()) paths.push_back(named);

  for (const std::string& path : paths) {
    auto candidate = open_if_there(path);
    if (!candidate) continue;
    if (candidate->build_id() == link.id || standard_link_of(*candidate).id == link.id) return candidate;
    report_mismatch(path, "build-id");
  }
  if (auto fetched = fetched_file(link.id, quote(link.path))) return fetched;
  problems_.push_back(quote(file.path()) + " keeps part of its DWARF in " + quote(link.path) +
                      ", which is missing, so inlined functions may have no names; install its debug package again");
  return std::nullopt;
}

std::vector<std::string> DebugFileFinder::paths_by_build_id(std::string_view build_id) const {
  std::vector<std::string> paths;
  if (build_id.size() < 2) return paths;
  const std::string inside = "/.build-id/" + hex_of_bytes(build_id).insert(2, "/") + ".debug";
  for (const std::string& folder : folders_) paths.push_back(folder + inside);
  for (std::string& path : store_.files_with_build_id(std::string(build_id))) paths.push_back(std::move(path));
  return paths;
}

std::vector<std::string> DebugFileFinder::paths_by_link(const ElfFile& binary, std::string_view name) const {
  std::vector<std::string> homes{real_folder_of(binary.path())};
  // Packages file /usr/lib/libc.so.6 under /lib, where that is a link to /usr/lib.
  if (std::string given = folder_of(absolute_path(binary.path())); given != homes[0]) homes.push_back(std::move(given));
  std::vector<std::string> paths;
  for (const std::string& home : homes) {
    const std::string beside = home + "/" + std::string(name);
    paths.push_back(beside);
    paths.push_back(home + "/.debug/" + std::string(name));
    for (const std::string& folder : folders_) paths.push_back(folder + beside);
  }
  // With a build-id, the store has been searched by that.
  if (binary.build_id().empty()) {
    for (std::string& path : store_.files_named(std::string(name))) paths.push_back(std::move(path));
  }
  return paths;
}

std::optional<ElfFile> DebugFileFinder::open_if_there(const std::string& path) {
  if (access(path.c_str(), F_OK) != 0 && errno != EACCES) return std::nullopt;
  auto file = ElfFile::open(path);
  if (file) return std::move(*file);
  problems_.push_back("a debug file is not used: " + file.error().message);
  return std::nullopt;
}

void DebugFileFinder::report_mismatch(const std::string& path, std::string_view what_differs) {
  problems_.push_back("the debug file " + quote(path) + " is not used: its " + std::string(what_differs) +
                      " is that of another build; install the one that was made with the binary");
}

}  // namespace hotseam::symbols
