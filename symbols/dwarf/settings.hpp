#pragma once

#include <memory>
#include <string>
#include <vector>

#include "symbols/dwarf/aranges_cache.hpp"
#include "symbols/elf/symbol_store.hpp"
#include "symbols/index/cache_entry.hpp"

namespace hotseam::symbols {

struct Settings {
  enum class BinaryUse : uint8_t {
    kNeeded,
    kOptional,  // a missing file is not reported
    kNever,     // its path is not opened, and only its build-id counts
  };

  static Settings with_store(const std::vector<std::string>& folders, bool uses_debuginfod) {
    Settings settings{.store = std::make_shared<SymbolStore>(folders, uses_debuginfod)};
    settings.debug_folders.insert(settings.debug_folders.begin(), folders.begin(), folders.end());
    return settings;
  }

  // Those that may be laid out like this one.
  std::vector<std::string> debug_folders{"/usr/lib/debug"};
  std::shared_ptr<SymbolStore> store = std::make_shared<SymbolStore>(std::vector<std::string>(), false);
  BinaryUse binary_use = BinaryUse::kNeeded;
  // Where the aranges cache gets its memory. With none, look-ups scan instead.
  Reallocate aranges_memory = &std::realloc;
  CacheSettings cache = CacheSettings::from_environment();
};

}  // namespace hotseam::symbols
