#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace hotseam::symbols {

struct Frame {
  std::string function;  // demangled, with its parameter list if it has one
  std::string file;      // empty if not known
  uint32_t line = 0;     // 0: not known
};

// A binary as it was seen at run time.
struct BinaryId {
  std::string path;      // "[vdso]" stands for the running kernel's
  std::string build_id;  // raw bytes; empty if it has none. A file with another build-id is never used.
};

struct Symbolized {
  // For each address, its functions from the innermost; all but the last are inlined. Empty if there is no symbol.
  std::vector<std::vector<Frame>> frames;
  bool has_dwarf = false;
  // Why names or lines are missing or in doubt, worded for the user. Merely having no DWARF is not listed.
  std::vector<std::string> problems;
};

// Looks up file addresses exactly as given: the caller takes 1 off a return address.
Symbolized symbolize(const BinaryId& binary, std::span<const uint64_t> addresses);

// "ns::Class<T>::method" of "void ns::Class<T>::method(int) const [clone .cold]".
std::string short_function_name(std::string_view demangled);

}  // namespace hotseam::symbols
