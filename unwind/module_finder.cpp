#include "unwind/module_finder.hpp"

#include <dlfcn.h>

namespace hotseam::unwind {

LoaderList own_loader_list(Address lasting) {
  link_map* program = nullptr;
  Dl_info info{};
  if (dlinfo(dlopen(nullptr, RTLD_LAZY), RTLD_DI_LINKMAP, &program) != 0 || dladdr(program->l_ld, &info) == 0)
    return {};
  const auto header = reinterpret_cast<Address>(info.dli_fbase);
  void* last = nullptr;
  dladdr1(reinterpret_cast<void*>(lasting), &info, &last, RTLD_DL_LINKMAP);
  return {reinterpret_cast<Address>(program), header, reinterpret_cast<Address>(last)};
}

}  // namespace hotseam::unwind
