// The dynamic tables of a module in this process, to read and to patch.
#pragma once

#include <link.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <mutex>

#include <algorithm>
#include <atomic>
#include <span>

#include "agent/patch/module_extent.hpp"
#include "unwind/arch.hpp"

namespace hotseam::agent {

// For use within for_each_module, which keeps the module loaded.
class LoadedModule {
 public:
  using Address = unwind::Address;
  using AddressRange = unwind::AddressRange;

  // A word that the loader fills with a symbol's address.
  struct Reference {
    Address slot;
    uint32_t type;
    const Elf64_Sym& symbol;
    const char* name;

    Address value() const { return word_at(slot).load(); }
  };

  explicit LoadedModule(const dl_phdr_info& info) : bias_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {}

  Address bias() const { return bias_; }
  // Not the bias, if it was linked for another address than 0, as the vDSO is under gVisor and Linux 3.10.
  Address header() const {
    const auto first = std::ranges::find(segments_, Elf64_Word{PT_LOAD}, &Elf64_Phdr::p_type);
    return first == segments_.end() ? bias_ : range_of(*first).start - first->p_offset;
  }
  bool contains(Address address) const { return segment_at(PT_LOAD, address) != nullptr; }
  bool contains(const void* address) const { return contains(reinterpret_cast<Address>(address)); }

  ModuleExtent extent() const {
    ModuleExtent extent{{header(), header()}};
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

  template <class Visitor>
  void for_each_reference(Visitor visit) const {
    const auto* symbols = table<Elf64_Sym>(DT_SYMTAB);
    const auto* names = table<char>(DT_STRTAB);
    if (symbols == nullptr || names == nullptr) return;
    for (const auto& [start, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), {DT_RELA, DT_RELASZ}}) {
      const auto* relocations = table<Elf64_Rela>(start);
      const size_t count = tag(size) / sizeof(Elf64_Rela);
      // Relative relocations come first, and libjvm has a hundred thousand.
      for (size_t i = start == DT_RELA ? tag(DT_RELACOUNT) : 0; i < count; ++i) {
        const uint32_t type = ELF64_R_TYPE(relocations[i].r_info);
        const Address slot = bias_ + relocations[i].r_offset;
        if (type != unwind::kFunctionRelocation && type != unwind::kTableRelocation && type != unwind::kDataRelocation)
          continue;
        const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocations[i].r_info)];
        if (slot % sizeof(Address) == 0) visit(Reference{slot, type, symbol, names + symbol.st_name});
      }
    }
  }

  // Calls visit(symbol, name) for each symbol that the module exports.
  template <class Visitor>
  void for_each_definition(Visitor visit) const {
    const auto* names = table<char>(DT_STRTAB);
    for (const Elf64_Sym& symbol : std::span(table<Elf64_Sym>(DT_SYMTAB), count_symbols())) {
      if (symbol.st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) != STB_LOCAL)
        visit(symbol, names + symbol.st_name);
    }
  }

  // Whether the loader makes this word read-only once it has relocated the module. It protects only whole pages.
  bool becomes_constant(Address word) const {
    return segment_at(PT_GNU_RELRO, word | (unwind::page_size() - 1)) != nullptr;
  }

  // False if the word cannot be written or holds something else. If it becomes constant, it must be so by now.
  bool replace(Address word, Address expected, Address value) const {
    const Elf64_Phdr* segment = segment_at(PT_LOAD, word);
    if (segment == nullptr) return false;
    if (word_at(word).load() == value) return true;
    // musl holds no lock while it lists the modules.
    static std::mutex protecting;
    const std::lock_guard lock(protecting);
    const size_t size = unwind::page_size();
    void* page = reinterpret_cast<void*>(word & ~(size - 1));
    const int usual = PROT_READ | ((segment->p_flags & PF_X) != 0 ? PROT_EXEC : 0);
    // Another agent may have made the page writable for good, and will write there again.
    const bool is_protected = ((segment->p_flags & PF_W) == 0 || becomes_constant(word)) && !is_writable(word);
    if (is_protected && mprotect(page, size, usual | PROT_WRITE) != 0) return false;
    const bool replaced = word_at(word).compare_exchange_strong(expected, value);
    if (is_protected) mprotect(page, size, usual);
    return replaced;
  }

 private:
  // The kernel adds 0 to the word, atomically, and fails if it may not.
  static bool is_writable(Address word) {
    int unused = 0;
    const int add_nothing = FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0);
    return syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, 0L, word, add_nothing) >= 0;
  }

  static std::atomic_ref<Address> word_at(Address address) {
    return std::atomic_ref(*reinterpret_cast<Address*>(address));
  }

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
    return reinterpret_cast<const T*>(address == 0 || contains(address) ? address : bias_ + address);
  }

  // Only the hash tables give the number of symbols.
  size_t count_symbols() const {
    if (const auto* hash = table<uint32_t>(DT_HASH)) return hash[1];
    const auto* header = table<uint32_t>(DT_GNU_HASH);
    if (header == nullptr || header[0] == 0) return 0;
    const std::span buckets(header + 4 + 2 * header[2], header[0]);
    const uint32_t first_hashed = header[1];
    uint32_t last = *std::max_element(buckets.begin(), buckets.end());
    if (last < first_hashed) return 0;
    const uint32_t* chains = buckets.data() + buckets.size();
    while ((chains[last - first_hashed] & 1) == 0) ++last;
    return last + 1;
  }

  Address bias_;
  std::span<const Elf64_Phdr> segments_;
};

// In the order of loading, while visit(info) gives true.
template <class Visitor>
void for_each_module(Visitor visit) {
  dl_iterate_phdr([](dl_phdr_info* info, size_t, void* data) { return (*static_cast<Visitor*>(data))(*info) ? 0 : 1; },
                  &visit);
}

}  // namespace hotseam::agent
