#include "symbols/elf/symbol_store.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "symbols/elf/elf_file.hpp"

namespace hotseam::symbols {
namespace {

constexpr size_t kMostFolderEntries = 200'000;

// A build folder is mostly sources, objects and classes, and opening them all would be slow.
bool may_be_binary(std::string_view name) {
  const size_t dot = name.rfind('.');
  if (dot == std::string_view::npos || name.find(".so") != std::string_view::npos) return true;
  const std::string_view ending = name.substr(dot);
  return ending == ".debug" || ending == ".debuginfo" || ending == ".dbg" || ending == ".sym";
}

std::vector<std::string> paths_for(const std::multimap<std::string, std::string>& paths, const std::string& key) {
  std::vector<std::string> found;
  for (auto [at, end] = paths.equal_range(key); at != end; ++at) found.push_back(at->second);
  return found;
}

}  // namespace

SymbolStore::SymbolStore(std::vector<std::string> folders, bool uses_debuginfod) : folders_(std::move(folders)) {
  if (uses_debuginfod) debuginfod_.emplace();
}

Status SymbolStore::check() const {
  for (const std::string& folder : folders_) {
    std::error_code ignored;
    if (!std::filesystem::is_directory(folder, ignored))
      return Error{"--debug-dir " + quote(folder) + " is not a folder"};
  }
  return kOk;
}

void SymbolStore::list(const std::string& folder) {
  namespace fs = std::filesystem;
  std::vector<std::string> paths;
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
  for (; !error && entry != fs::end(entry) && paths.size() < kMostFolderEntries; entry.increment(error)) {
    if (entry->path().filename() == ".build-id") entry.disable_recursion_pending();
    paths.push_back(entry->path());
  }
  if (error) {
    problems_.push_back("cannot search --debug-dir " + quote(folder) + ": " + error.message());
  } else if (entry != fs::end(entry)) {
    problems_.push_back("only the first " + std::to_string(kMostFolderEntries) + " files of --debug-dir " +
                        quote(folder) + " were searched; name a folder further down");
  }
  std::sort(paths.begin(), paths.end());
  for (const std::string& path : paths) by_name_->emplace(base_name(path), path);
}

const SymbolStore::Paths& SymbolStore::by_name() {
  if (!by_name_) {
    by_name_.emplace();
    for (const std::string& folder : folders_) list(folder);
  }
  return *by_name_;
}

std::vector<std::string> SymbolStore::files_named(const std::string& name) {
  return paths_for(by_name(), name);
}

// Matching by name is not enough: a JNI library from a jar is loaded under a random name.
std::vector<std::string> SymbolStore::files_with_build_id(const std::string& build_id) {
  if (build_id.empty()) return {};
  if (!by_build_id_) {
    by_build_id_.emplace();
    for (const auto& [name, path] : by_name()) {
      if (!may_be_binary(name)) continue;
      if (const auto file = ElfFile::open(path)) by_build_id_->emplace(file->build_id(), path);
    }
  }
  return paths_for(*by_build_id_, build_id);
}

}  // namespace hotseam::symbols
