// The test's own modules.
#pragma once

#include <string>
#include <vector>

#include "unwind/common/copied_stack.hpp"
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

struct OwnModule {
  unwind::MappedFile file;
  unwind::Address eh_frame_hdr;
};

inline std::vector<OwnModule> own_modules() {
  const auto text = [](unwind::TextRef ref) {
    return std::string(reinterpret_cast<const char*>(ref.address), ref.size);
  };
  const auto memory = unwind::ProcessMemory::through_kernel();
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

}  // namespace hotseam::test
