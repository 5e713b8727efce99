#include "unwind/module_finder.hpp"

#include <dlfcn.h>

namespace hotseam::unwind {

LoaderList own_loader_list() {
  link_map* program = nullptr;
  Dl_info info{};
  if (dlinfo(dlopen(nullptr, RTLD_LAZY), RTLD_DI_LINKMAP, &program) != 0 || dladdr(program->l_ld, &info) == 0)
    return {};
  return {reinterpret_cast<Address>(program), reinterpret_cast<Address>(info.dli_fbase)};
}

}  // namespace hotseam::unwind
