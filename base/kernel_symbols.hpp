// How kernel frames are recorded. The kernel's addresses are secret (KASLR), so no file holds one.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace hotseam {

// The two kinds of build-id of a kKernelModule. With the first, a site's address counts from _stext, and
// what follows the mark identifies the kernel. With the second, the address is 0 and a function's name follows.
constexpr std::string_view kKernelTextMark = "text:";
constexpr std::string_view kKernelFunctionMark = "function:";
constexpr const char* kKernelSymbolsFile = "/proc/kallsyms";

// Nothing tells where a function ends, and code that the kernel generates may have no symbol.
constexpr uint64_t kLongestKernelFunction = 256 * 1024;

// The kernel's own code. Loadable modules and generated code lie elsewhere, at a distance from it that would tell where
// both are.
struct KernelImage {
  uint64_t start = 0;  // the address of _stext; 0 if it is hidden
  uint64_t end = 0;

  bool contains(uint64_t address) const { return address >= start && address < end; }
};

// The build-id of the running kernel's image: kKernelTextMark and the linker's build-id, or else the boot's id.
std::string kernel_text_id();

struct KernelSymbol {
  uint64_t address = 0;
  std::string_view function;  // empty unless it is code
};

// Visits the file's symbols until `visit` gives false. There are none if the kernel hides its addresses from this user.
// The kernel lists its image first, and takes some 50 ms for the whole list.
void read_kernel_symbols(const std::string& path, const std::function<bool(const KernelSymbol&)>& visit);

KernelImage find_kernel_image(const std::string& path);

}  // namespace hotseam
