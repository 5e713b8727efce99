#include "agent/run/other_copy.hpp"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <vector>

#include "agent/support/run_catching.hpp"
#include "base/text.hpp"

namespace hotseam::agent {
namespace {

std::atomic<bool> g_has_claimed;

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* list) {
        return run_catching([&] { static_cast<std::vector<std::string>*>(list)->emplace_back(info->dlpi_name); }) ? 0
                                                                                                                  : 1;
      },
      &paths);
  return paths;
}

const void* claim_of(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return nullptr;
  const auto ask = reinterpret_cast<decltype(&own_claim)>(dlsym(library, "Agent_HotseamClaim"));
  const void* claim = ask != nullptr ? ask() : nullptr;
  dlclose(library);
  return claim;
}

}  // namespace

Status check_no_other_copy() {
  for (const std::string& path : loaded_libraries()) {
    const void* claim = claim_of(path);
    if (claim != nullptr && claim != &g_has_claimed) {
      return Error{"another copy of the agent, " + quote(path) + ", is in this JVM already; use that one"};
    }
  }
  return kOk;
}

Status claim_process() {
  // First, so that of two copies that come at once, no more than one succeeds.
  g_has_claimed = true;
  Status alone = check_no_other_copy();
  g_has_claimed = static_cast<bool>(alone);
  return alone;
}

const void* own_claim() {
  return g_has_claimed ? &g_has_claimed : nullptr;
}

}  // namespace hotseam::agent
