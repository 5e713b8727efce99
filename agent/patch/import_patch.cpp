#include "agent/patch/import_patch.hpp"

#include <dlfcn.h>

#include "agent/patch/loaded_module.hpp"

namespace hotseam::agent {
namespace {

bool patch(const LoadedModule& module, std::string_view name, void* replacement) {
  bool patched = false;
  module.for_each_reference([&](const LoadedModule::Reference& reference) {
    if (reference.type == unwind::kDataRelocation || reference.symbol.st_shndx != SHN_UNDEF || name != reference.name)
      return;
    patched |= module.replace(reference.slot, reference.value(), reinterpret_cast<unwind::Address>(replacement));
  });
  return patched;
}

unsigned long long count_loads() {
  unsigned long long loads = 0;
  for_each_module([&](const dl_phdr_info& info) {
    loads = info.dlpi_adds;
    return false;
  });
  return loads;
}

// Visits all but the module of `own_function`, unless there have been more than `loads`.
template <class Visitor>
void for_each_complete_module(unsigned long long loads, void* own_function, Visitor visit) {
  // A module is listed before it is relocated, and must not be touched until then. dladdr takes the lock that dlopen
  // holds throughout, so after it every load that was counted is complete.
  Dl_info unused{};
  dladdr(own_function, &unused);
  for_each_module([&](const dl_phdr_info& info) {
    if (info.dlpi_adds != loads) return false;
    const LoadedModule module(info);
    if (!module.contains(own_function)) visit(module);
    return true;
  });
}

}  // namespace

ModuleExtent extent_of(const void* address_in_module) {
  ModuleExtent extent;
  for_each_module([&](const dl_phdr_info& info) {
    const LoadedModule module(info);
    if (module.contains(address_in_module)) extent = module.extent();
    return true;
  });
  return extent;
}

bool patch_import(const void* address_in_module, std::string_view name, void* replacement) {
  bool patched = false;
  for_each_module([&](const dl_phdr_info& info) {
    const LoadedModule module(info);
    if (module.contains(address_in_module)) patched = patch(module, name, replacement);
    return true;
  });
  return patched;
}

void redirect_function(std::string_view name, const void* original, void* replacement) {
  const auto from = reinterpret_cast<unwind::Address>(original);
  const auto to = reinterpret_cast<unwind::Address>(replacement);
  for_each_module([&](const dl_phdr_info& info) {
    const LoadedModule module(info);
    if (!module.contains(original)) return true;
    module.for_each_definition([&](const Elf64_Sym& symbol, const char* defined) {
      if (name != defined) return;
      module.replace(reinterpret_cast<unwind::Address>(&symbol.st_value), from - module.bias(), to - module.bias());
    });
    return false;
  });
  for_each_complete_module(count_loads(), replacement, [&](const LoadedModule& module) {
    module.for_each_reference([&](const LoadedModule::Reference& reference) {
      if (reference.value() == from && name == reference.name) module.replace(reference.slot, from, to);
    });
  });
}

void patch_all_imports(std::string_view name, void* replacement, unsigned long long& loads_seen) {
  const unsigned long long loads = count_loads();
  if (loads == loads_seen) return;
  loads_seen = loads;
  for_each_complete_module(loads, replacement, [&](const LoadedModule& module) { patch(module, name, replacement); });
}

}  // namespace hotseam::agent
