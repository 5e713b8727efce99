#include "agent/import_patch.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include <atomic>
#include <span>

#include "agent/module_extent.hpp"

namespace hotseam::agent {
namespace {

using unwind::Address;
using unwind::AddressRange;

constexpr Address kPage = 4096;

class LoadedModule {
 public:
  explicit LoadedModule(const dl_phdr_info& info) : bias_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {}

  bool contains(const void* address) const {
    return segment_at(PT_LOAD, reinterpret_cast<Address>(address)) != nullptr;
  }

  ModuleExtent extent() const {
    ModuleExtent extent{{bias_, bias_}};
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type != PT_LOAD) continue;
      extent.whole.end = range_of(segment).end;
      // Packagers who edit a library add small segments of their own.
      const bool is_largest = segment.p_memsz > extent.variables.end - extent.variables.start;
      if ((segment.p_flags & PF_W) != 0 && is_largest) extent.variables = range_of(segment);
    }
    if (const Elf64_Phdr* constant = segment_at(PT_GNU_RELRO, extent.variables.start)) {
      extent.variables.start = range_of(*constant).end;
    }
    return extent;
  }

  bool patch(std::string_view name, void* replacement) const {
    const auto* symbols = table<Elf64_Sym>(DT_SYMTAB);
    const auto* names = table<char>(DT_STRTAB);
    if (symbols == nullptr || names == nullptr) return false;
    bool patched = false;
    for (const auto& [start, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), {DT_RELA, DT_RELASZ}}) {
      // Relative relocations come first, and libjvm has a hundred thousand.
      const auto* relocations = table<Elf64_Rela>(start);
      for (size_t i = start == DT_RELA ? tag(DT_RELACOUNT) : 0; i < tag(size) / sizeof(Elf64_Rela); ++i) {
        const uint32_t type = ELF64_R_TYPE(relocations[i].r_info);
        if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) continue;
        const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocations[i].r_info)];
        if (symbol.st_shndx != SHN_UNDEF || name != names + symbol.st_name) continue;
        patched |= store(bias_ + relocations[i].r_offset, replacement);
      }
    }
    return patched;
  }

 private:
  AddressRange range_of(const Elf64_Phdr& segment) const {
    return {bias_ + segment.p_vaddr, bias_ + segment.p_vaddr + segment.p_memsz};
  }

  const Elf64_Phdr* segment_at(uint32_t type, Address address) const {
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type == type && range_of(segment).contains(address)) return &segment;
    }
    return nullptr;
  }

  uint64_t tag(int64_t wanted) const {
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type != PT_DYNAMIC) continue;
      for (auto* entry = reinterpret_cast<const Elf64_Dyn*>(range_of(segment).start); entry->d_tag != DT_NULL;
           ++entry) {
        if (entry->d_tag == wanted) return entry->d_un.d_val;
      }
    }
    return 0;
  }

  // The loader has added the bias to these entries, unless the section is read-only.
  template <class T>
  const T* table(int64_t wanted) const {
    const Address address = tag(wanted);
    return reinterpret_cast<const T*>(address != 0 && address < bias_ ? bias_ + address : address);
  }

  bool store(Address slot, void* value) const {
    const std::atomic_ref place(*reinterpret_cast<void**>(slot));
    const Elf64_Phdr* segment = segment_at(PT_LOAD, slot);
    if (place.load() == value) return true;
    if (segment == nullptr || (segment->p_flags & PF_W) == 0) return false;
    // The loader protects only the whole pages of PT_GNU_RELRO.
    const Address page = slot & ~(kPage - 1);
    const bool is_protected = segment_at(PT_GNU_RELRO, page + kPage - 1) != nullptr;
    if (is_protected && mprotect(reinterpret_cast<void*>(page), kPage, PROT_READ | PROT_WRITE) != 0) return false;
    place.store(value);
    if (is_protected) mprotect(reinterpret_cast<void*>(page), kPage, PROT_READ);
    return true;
  }

  Address bias_;
  std::span<const Elf64_Phdr> segments_;
};

template <class Visitor>
void for_each_module(Visitor visit) {
  dl_iterate_phdr([](dl_phdr_info* info, size_t, void* data) { return (*static_cast<Visitor*>(data))(*info) ? 0 : 1; },
                  &visit);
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
    if (module.contains(address_in_module)) patched = module.patch(name, replacement);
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
    if (!module.contains(replacement_)) module.patch(name_, replacement_);
    return true;
  });
}

}  // namespace hotseam::agent
