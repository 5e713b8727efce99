// Finds, for each library that a log names, a file on this machine that the log does not contradict.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "crash/hs_err/binary.hpp"
#include "crash/hs_err/code.hpp"
#include "crash/hs_err/log.hpp"

namespace hotseam::hs_err {

struct SearchPaths {
  std::string jdk;                          // replaces the log's own JDK; empty if not given
  std::vector<std::string> debug_folders;   // searched by file name and by build-id
  std::vector<std::string> installed_jdks;  // tried when the log's own is not there or not known
  bool uses_debuginfod = false;
};

struct Library {
  enum class State : uint8_t { verified, unverified, refused, missing };

  std::string name;
  State state = State::missing;
  Binary* binary = nullptr;  // null if refused or missing
  std::vector<std::string> agrees_in;
  std::vector<std::string> rejections;  // why each other file was not used
};

// The files of that name in the folders where JDKs keep their binaries.
std::vector<std::string> files_in_jdk(const std::string& home, const std::string& name);

// Opens each file and lists each folder once, however many crashes ask.
class FileStore {
 public:
  explicit FileStore(SearchPaths paths);

  const SearchPaths& paths() const { return paths_; }
  const symbols::Settings& settings() const { return settings_; }
  Result<Binary>& open(const std::string& path);

 private:
  SearchPaths paths_;
  symbols::Settings settings_;
  std::map<std::string, Result<Binary>> binaries_;
};

class LibraryFinder {
 public:
  LibraryFinder(const Crash& crash, FileStore& store);

  // The log's modules that a frame's library name can stand for.
  std::vector<const Module*> modules_named(const std::string& name) const;
  // `frames` are those in the library, and have offsets.
  Library find(const std::string& name, const std::vector<const Module*>& modules,
               const std::vector<NativeFrame>& frames);

 private:
  std::vector<std::string> places_for(const std::string& name, const Module* module);
  std::string matching_jdk();
  bool is_of_another_jdk(const std::string& path);
  Library find_one(const std::string& name, const Module* module, const std::vector<NativeFrame>& frames);

  const Crash& crash_;
  FileStore& store_;
  std::multimap<std::string, const Module*> modules_by_stem_;
  std::optional<std::string> matching_jdk_;
};

}  // namespace hotseam::hs_err
