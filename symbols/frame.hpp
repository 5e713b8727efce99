#pragma once

#include <cstdint>
#include <string>

namespace hotseam::symbols {

struct Frame {
  std::string function;  // demangled, with its parameter list if that is known
  std::string file;      // empty if not known
  uint32_t line = 0;     // 0: not known

  bool operator==(const Frame&) const = default;
};

}  // namespace hotseam::symbols
