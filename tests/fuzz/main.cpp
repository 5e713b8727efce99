// One program for all targets, of which HOTSEAM_FUZZ_TARGET picks one.
#include <cstdint>
#include <cstdio>
#include <map>

#include "tests/fuzz/targets.hpp"

namespace hotseam::fuzz {
namespace {

using Target = void (*)(std::string_view);

Target g_target = nullptr;

Target chosen_target() {
  const std::map<std::string_view, Target> targets{
      {"address_list", address_list},
      {"aranges", aranges},
      {"collapsed_file", collapsed_file},
      {"eh_frame", eh_frame},
      {"elf_file", elf_file},
      {"function_name", function_name},
      {"hs_err_log", hs_err_log},
      {"index_file", index_file},
      {"instructions", instructions},
      {"line_program", line_program},
      {"merged_file", merged_file},
      {"mini_debug_info", mini_debug_info},
      {"options", options},
      {"recording_file", recording_file},
      {"source_text", source_text},
      {"source_zip", source_zip},
  };
  const char* name = std::getenv("HOTSEAM_FUZZ_TARGET");
  if (name != nullptr && targets.contains(name)) return targets.at(name);
  for (const auto& target : targets) std::puts(target.first.data());
  std::exit(name != nullptr ? EXIT_FAILURE : EXIT_SUCCESS);
}

}  // namespace
}  // namespace hotseam::fuzz

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*words*/) {
  hotseam::fuzz::g_target = hotseam::fuzz::chosen_target();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  hotseam::fuzz::g_target({reinterpret_cast<const char*>(data), size});
  return 0;
}
