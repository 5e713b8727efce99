// The C++ runtime that is linked into the agent asks _dl_find_object for unwind tables, and glibc has that only from
// 2.35. This one is not exported, and lets the agent load on 2.34: RHEL 9 and Amazon Linux 2023.
#include <dlfcn.h>
#include <link.h>

#include <cstdint>
#include <span>

#if __GLIBC_PREREQ(2, 35)

namespace {

struct Search {
  uintptr_t address;
  void* unwind_table = nullptr;
};

int search_module(dl_phdr_info* module, size_t /*size*/, void* data) {
  Search& search = *static_cast<Search*>(data);
  bool holds_address = false;
  uintptr_t table = 0;
  for (const Elf64_Phdr& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
    const uintptr_t start = module->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_LOAD && search.address - start < segment.p_memsz) holds_address = true;
    if (segment.p_type == PT_GNU_EH_FRAME) table = start;
  }
  if (holds_address) search.unwind_table = reinterpret_cast<void*>(table);
  return holds_address ? 1 : 0;
}

}  // namespace

// Gives only the unwind table, which is all that the runtime reads on x86-64.
extern "C" int _dl_find_object(void* address, dl_find_object* result) noexcept {
  Search search{reinterpret_cast<uintptr_t>(address)};
  if (dl_iterate_phdr(search_module, &search) == 0) return -1;
  *result = {.dlfo_eh_frame = search.unwind_table};
  return 0;
}

#endif
