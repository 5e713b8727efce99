#pragma once

#include <elf.h>

#include <string>
#include <string_view>
#include <vector>

#include "hotspot/layout/vm_layout.hpp"

namespace hotseam::hotspot {

struct LoadedLibrary {
  // This takes the loader's lock.
  static LoadedLibrary at(const void* address);

  std::string path;
  const void* start = nullptr;
};

// The symbols that a loaded library does not export, from its file. There are none if that is stripped, or has been
// replaced since it was loaded.
class LocalSymbols {
 public:
  explicit LocalSymbols(const LoadedLibrary& library);
  explicit LocalSymbols(const void* address_in_library) : LocalSymbols(LoadedLibrary::at(address_in_library)) {}

  // 0 if there is none.
  Address address_of(std::string_view name) const;

  // Calls visit(name, address) for each.
  template <class Visitor>
  void for_each(Visitor visit) const {
    for (const Elf64_Sym& symbol : symbols_) {
      if (symbol.st_name < names_.size()) visit(&names_[symbol.st_name], bias_ + symbol.st_value);
    }
  }

 private:
  Address bias_ = 0;
  std::vector<Elf64_Sym> symbols_;
  std::vector<char> names_;
};

}  // namespace hotseam::hotspot
