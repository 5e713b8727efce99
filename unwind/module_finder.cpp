#include "unwind/module_finder.hpp"

#include <dlfcn.h>
#include <sys/auxv.h>

namespace hotseam::unwind {
namespace {

// dladdr takes the header from one of the loader's own fields, whose place differs between C libraries.
size_t field_that_holds(const link_map* link, Address header) {
  const auto* words = reinterpret_cast<const Address*>(link);
  for (size_t offset = sizeof(link_map); offset < kLargestLink; offset += kWord) {
    if (words[offset / kWord] == header) return offset;
  }
  return offsetof(link_map, l_addr);
}

}  // namespace

LoaderList own_loader_list(Address lasting) {
  link_map* program = nullptr;
  Dl_info info{};
  if (dlinfo(dlopen(nullptr, RTLD_LAZY), RTLD_DI_LINKMAP, &program) != 0 || dladdr(program->l_ld, &info) == 0)
    return {};
  const auto header = reinterpret_cast<Address>(info.dli_fbase);
  const link_map* last = nullptr;
  // Not dladdr1, which musl lacks.
  if (dladdr(reinterpret_cast<void*>(lasting), &info) != 0 && info.dli_fbase != nullptr) {
    if (void* library = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD)) dlinfo(library, RTLD_DI_LINKMAP, &last);
  }
  return {reinterpret_cast<Address>(program), header, reinterpret_cast<Address>(last),
          field_that_holds(program, header), getauxval(AT_SYSINFO_EHDR)};
}

}  // namespace hotseam::unwind
