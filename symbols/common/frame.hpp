#pragma once

#include <cstdint>
#include <string>

namespace hotseam::symbols {

struct Frame {
  std::string function;  // demangled, with its parameter list if that is known
  std::string file;      // empty if not known
  uint32_t line = 0;     // 0: not known
  // The name as the file spells it, usually mangled. Empty if the file has none, or if it is the same as `function`.
  std::string linkage_name;
  uint32_t discriminator = 0;  // tells apart the blocks of one line; only the innermost frame has one

  bool operator==(const Frame&) const = default;
};

}  // namespace hotseam::symbols
