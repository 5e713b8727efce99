// Finds the files that describe a binary. A file that is there but does not belong to the binary
// is skipped, and `problems` says so.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "symbols/dwarf/settings.hpp"
#include "symbols/elf/elf_file.hpp"

namespace hotseam::symbols {

class DebugFileFinder {
 public:
  DebugFileFinder(const Settings& settings, std::vector<std::string>& problems)
      : folders_(settings.debug_folders), store_(*settings.store), problems_(problems) {}

  // A file with DWARF if there is one, else one with a symbol table, which may be the binary's MiniDebugInfo.
  // `binary` is null if it is gone.
  std::optional<ElfFile> on_disk(std::string_view build_id, const ElfFile* binary);

  // Nothing unless the store has debuginfod. `described` names the binary in messages.
  std::optional<ElfFile> fetched_file(std::string_view build_id, const std::string& described);

  // The file into which dwz moved what `file` shares with others. Nothing if `file` needs none.
  std::optional<ElfFile> supplement(const ElfFile& file);

 private:
  std::optional<ElfFile> local_file(std::string_view build_id, const ElfFile* binary);
  std::optional<ElfFile> embedded_file(const ElfFile& binary);
  std::vector<std::string> paths_by_build_id(std::string_view build_id) const;
  std::vector<std::string> paths_by_link(const ElfFile& binary, std::string_view name) const;
  std::optional<ElfFile> open_if_there(const std::string& path);
  void report_other_builds(const ElfFile& binary);
  void report_mismatch(const std::string& path, std::string_view what_differs);

  const std::vector<std::string>& folders_;
  SymbolStore& store_;
  std::vector<std::string>& problems_;
};

bool needs_supplement(const ElfFile& file);

// The folder that holds the file itself, after symbolic links.
std::string real_folder_of(const std::string& path);

}  // namespace hotseam::symbols
