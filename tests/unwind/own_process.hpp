// The test's own modules.
#pragma once

#include <string>
#include <vector>

#include "base/file.hpp"
#include "unwind/common/copied_stack.hpp"
#include "unwind/fault_guard.hpp"
#include "unwind/module_finder.hpp"
#include "unwind/process_memory.hpp"

namespace hotseam::test {

// Ids count from 1, in the order of definition.
struct CollectingCatalog final : unwind::NativeCatalog {
  unwind::Id define_module(const unwind::ModuleImage& image, unwind::TextRef path) override {
    modules.emplace_back(image, path);
    return modules.size();
  }
  unwind::Id define_native_site(unwind::Id module, unwind::Address file_address) override {
    sites.emplace_back(module, file_address);
    return sites.size();
  }

  std::vector<std::pair<unwind::ModuleImage, unwind::TextRef>> modules;
  std::vector<std::pair<unwind::Id, unwind::Address>> sites;
};

// An emulator may lack the system call.
inline std::vector<unwind::ProcessMemory> ways_to_read() {
  std::vector ways{unwind::ProcessMemory::guarded()};
  if (unwind::system_call(SYS_process_vm_readv, 0, 0, 0, 0, 0, 0) != -ENOSYS) {
    ways.push_back(unwind::ProcessMemory::through_kernel());
  }
  return ways;
}

struct OwnModule {
  unwind::MappedFile file;
  unwind::Address eh_frame_hdr;
};

inline std::vector<OwnModule> own_modules() {
  const auto text = [](unwind::TextRef ref) {
    return std::string(reinterpret_cast<const char*>(ref.address), ref.size);
  };
  if (!unwind::install_fault_guard()) throw std::runtime_error("no fault guard");
  const auto memory = unwind::ProcessMemory::guarded();
  const unwind::LoaderList list = unwind::own_loader_list();
  const auto cache = std::make_unique<unwind::ModuleCache>();
  CollectingCatalog catalog;
  unwind::ModuleFinder(memory, list, *cache, catalog).for_each_module([](const unwind::Module&) {});
  std::vector<OwnModule> modules;
  modules.reserve(catalog.modules.size());
  for (const auto& [image, path] : catalog.modules) {
    modules.push_back({{path.size != 0 ? text(path) : "/proc/self/exe", text(image.build_id), image.bias, image.range},
                       image.eh_frame_hdr});
  }
  return modules;
}

inline OwnModule module_named(std::string_view name) {
  for (const OwnModule& module : own_modules()) {
    if (base_name(module.file.path) == name) return module;
  }
  throw std::runtime_error(std::string(name) + " is not loaded");
}

}  // namespace hotseam::test
