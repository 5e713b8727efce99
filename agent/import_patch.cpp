#include "agent/import_patch.hpp"

#include <dlfcn.h>

#include "agent/loaded_module.hpp"

namespace hotseam::agent {
namespace {

bool patch(const LoadedModule& module, std::string_view name, void* replacement) {
  bool patched = false;
  module.for_each_reference([&](const LoadedModule::Reference& reference) {
    if (reference.type == R_X86_64_64 || reference.symbol.st_shndx != SHN_UNDEF || name != reference.name) return;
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

void ImportPatch::apply() {
  const unsigned long long loads = count_loads();
  if (loads == loads_seen_) return;
  loads_seen_ = loads;

  // A module is listed before it is relocated, and must not be touched until then. dladdr takes the lock that dlopen
  // holds throughout, so after it every load counted above is complete.
  Dl_info unused{};
  dladdr(replacement_, &unused);
  for_each_module([&](const dl_phdr_info& info) {
    if (info.dlpi_adds != loads) return false;
    const LoadedModule module(info);
    if (!module.contains(replacement_)) patch(module, name_, replacement_);
    return true;
  });
}

}  // namespace hotseam::agent
