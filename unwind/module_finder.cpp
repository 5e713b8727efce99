#include "unwind/module_finder.hpp"

#include <dlfcn.h>

namespace hotseam::unwind {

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
  return {reinterpret_cast<Address>(program), header, reinterpret_cast<Address>(last)};
}

}  // namespace hotseam::unwind
