// How source positions look in crash logs: as in those of HotSpot's own debug builds.
#pragma once

#include <cstdint>
#include <string>

#include "base/file.hpp"
#include "base/text.hpp"

namespace hotseam::crash {

// "  (file.cpp:34)", to end a frame's line. Empty if the position is not known.
inline std::string position_suffix(std::string_view file, uint32_t line) {
  if (file.empty() || line == 0) return {};
  return "  (" + printable(base_name(file)) + ":" + std::to_string(line) + ")";
}

// An inlined function's line, with no line end. It stands above its caller's, as any callee does.
inline std::string inlined_frame_line(std::string_view function, std::string_view file, uint32_t line) {
  return "   [inlined]  " + printable(function) + position_suffix(file, line);
}

}  // namespace hotseam::crash
