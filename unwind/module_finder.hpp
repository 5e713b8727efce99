// Finds the module at an address from a signal handler. It reads the dynamic loader's list with no lock, so it knows a
// library from the moment it is loaded and needs no hook on dlopen. What it has cached is checked at each use, since
// another library may have taken the place.
#pragma once

#include <link.h>

#include "unwind/arch.hpp"
#include "unwind/common/dynamic_symbols.hpp"
#include "unwind/common/module.hpp"

namespace hotseam::unwind {

struct LoaderList {
  Address first_link = 0;         // the program's link_map
  Address executable_header = 0;  // a non-PIE program's header is not at its bias
  Address last_lasting_link = 0;  // this module and those before it stay loaded
  // Where a link has its module's header. That is not the bias if the module was linked for another address than 0.
  size_t header_field = offsetof(link_map, l_addr);
  Address vdso_header = 0;  // musl leaves that field empty for the one module that no loader maps
};

// The loader's own fields follow those of link_map.
constexpr size_t kLargestLink = 1280;

struct Module {
  Id id = 0;
  ModuleImage image;
  Address link = 0;
  uint64_t fingerprint = 0;
  bool lasts = false;
  bool has_go_code = false;
};

struct ModuleCache {
  LossyCache<Module, 1024> by_link;
  LossyCache<Module, 512> by_region;
};

template <Memory M>
class ModuleFinder {
 public:
  ModuleFinder(const M& memory, const LoaderList& list, ModuleCache& cache, NativeCatalog& catalog)
      : memory_(memory), list_(list), cache_(cache), catalog_(catalog) {}

  // Null if no module has code there. Valid until the next call.
  const Module* find(Address address) {
    if (last_.image.has_code_at(address)) return &last_;
    const uint64_t region = (address >> kRegionBits) + 1;
    std::optional<Module> module = cache_.by_region.find(region);
    if (!module || !module->image.has_code_at(address) || !is_current(*module)) {
      module = module_of(nearest_link_below(address));
      if (!module || !module->image.has_code_at(address)) return nullptr;
      if (module->id != 0) cache_.by_region.put(region, *module);
    }
    last_ = *module;
    return &last_;
  }

  template <class Visitor>
  void for_each_module(Visitor visit) {
    for_each_link([&](Address link) {
      if (const std::optional<Module> module = module_of(link)) visit(*module);
    });
  }

 private:
  static constexpr int kRegionBits = 18;
  static constexpr int kMostModules = 8192;
  static constexpr uint32_t kLongestPath = 4096;

  template <class Visitor>
  void for_each_link(Visitor visit) const {
    Address link = list_.first_link;
    for (int i = 0; i < kMostModules && link != 0; ++i) {
      visit(link);
      link = field(link, offsetof(link_map, l_next));
    }
  }

  Address field(Address link, size_t offset) const { return read_word(memory_, link + offset).value_or(0); }

  Address header_of(Address link) const {
    const Address header = link == list_.first_link ? list_.executable_header : field(link, list_.header_field);
    return header != 0 ? header : list_.vdso_header;
  }

  static TextRef path_of(Reads<M>& in, Address link) {
    return in.c_string(in.word(link + offsetof(link_map, l_name)), kLongestPath);
  }

  Address nearest_link_below(Address address) const {
    Address nearest = 0;
    Address nearest_header = 0;
    for_each_link([&](Address link) {
      const Address header = header_of(link);
      if (header > address || header <= nearest_header) return;
      nearest = link;
      nearest_header = header;
    });
    return nearest;
  }

  // Without a build-id, the path and the file's size (by way of e_shoff) have to tell libraries apart.
  uint64_t fingerprint_of(Address link, const ModuleImage& image) const {
    Reads in(memory_);
    const uint64_t place = mix(header_of(link), in.word(image.range.start + offsetof(Elf64_Ehdr, e_shoff)));
    const uint64_t sum = in.hash(place, image.build_id.size != 0 ? image.build_id : path_of(in, link));
    return in.ok() ? sum | 1 : 0;
  }

  bool is_current(const Module& module) const {
    return module.lasts || fingerprint_of(module.link, module.image) == module.fingerprint;
  }

  bool is_lasting(Address link) const {
    bool was_seen = false;
    bool lasts = false;
    for_each_link([&](Address next) {
      was_seen |= next == link;
      lasts |= was_seen && next == list_.last_lasting_link;
    });
    return lasts;
  }

  // Every library that Go builds for C exports this.
  [[gnu::noinline]] bool has_go_code(const ModuleImage& image) const {
    return DynamicSymbols(memory_, image).find("_cgo_topofstack") != 0;
  }

  // Where the program headers have been moved, the loader's own pointer to them is somewhere in the rest of its record.
  [[gnu::noinline]] std::optional<ModuleImage> image_of(Address link) const {
    const Address header = header_of(link);
    const Address bias = field(link, offsetof(link_map, l_addr));
    const Address dynamic = field(link, offsetof(link_map, l_ld));
    std::optional<ModuleImage> image = read_module_image(memory_, header, bias);
    if (image && image->dynamic == dynamic) return image;
    if (field(header, offsetof(Elf64_Ehdr, e_phoff)) <= sizeof(Elf64_Ehdr)) return std::nullopt;
    for (size_t offset = sizeof(link_map); offset < kLargestLink; offset += kWord) {
      const Address table = field(link, offset);
      if (table < page_size() || table % kWord != 0) continue;
      image = read_module_image(memory_, header, bias, table);
      if (image && image->dynamic == dynamic) return image;
    }
    return std::nullopt;
  }

  std::optional<Module> module_of(Address link) {
    if (link == 0) return std::nullopt;
    const std::optional<Module> known = cache_.by_link.find(link);
    if (known && is_current(*known)) return known;

    const std::optional<ModuleImage> image = image_of(link);
    if (!image) return std::nullopt;
    const uint64_t fingerprint = fingerprint_of(link, *image);
    Reads in(memory_);
    const TextRef path = path_of(in, link);
    if (fingerprint == 0 || !in.ok()) return std::nullopt;
    const Module module{
        catalog_.define_module(*image, path), *image, link, fingerprint, is_lasting(link), has_go_code(*image)};
    if (module.id != 0) cache_.by_link.put(link, module);
    return module;
  }

  const M& memory_;
  const LoaderList& list_;
  ModuleCache& cache_;
  NativeCatalog& catalog_;
  Module last_;
};

// This process's list. Not for signal handlers. The modules up to the one at `lasting` are taken to stay loaded.
LoaderList own_loader_list(Address lasting = 0);

}  // namespace hotseam::unwind
