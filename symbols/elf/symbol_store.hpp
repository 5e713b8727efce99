#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "symbols/elf/debuginfod.hpp"

namespace hotseam::symbols {

// Where the user says that libraries and debug files are: --debug-dir and --debuginfod. One serves all the binaries of
// a command, and lists its folders once, when it is first asked. For one thread at a time.
class SymbolStore {
 public:
  SymbolStore(std::vector<std::string> folders, bool uses_debuginfod);

  // Fails unless all the folders are there.
  Status check() const;

  const std::vector<std::string>& folders() const { return folders_; }
  // Null unless servers may be asked.
  DebuginfodClient* debuginfod() { return debuginfod_ ? &*debuginfod_ : nullptr; }

  // These search at any depth, but not in .build-id folders, whose paths follow from the build-id.
  std::vector<std::string> files_named(const std::string& name);
  std::vector<std::string> files_with_build_id(const std::string& build_id);

  // What the searches so far could not see, worded for the user.
  const std::vector<std::string>& problems() const { return problems_; }

 private:
  using Paths = std::multimap<std::string, std::string>;

  const Paths& by_name();
  void list(const std::string& folder);

  std::vector<std::string> folders_;
  std::optional<DebuginfodClient> debuginfod_;
  std::optional<Paths> by_name_;
  std::optional<Paths> by_build_id_;
  std::vector<std::string> problems_;
};

}  // namespace hotseam::symbols
