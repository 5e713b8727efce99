// Offsets from the frame pointer in HotSpot's interpreted frames, as they are on every processor. VmLayout has the
// rest.
#pragma once

#include <cstdint>

namespace hotseam::hotspot::slots {

constexpr int32_t kFrameEnd = 16;  // past the saved frame pointer and the return address
constexpr int32_t kCallerSp = -8;
constexpr int32_t kSpAtCall = -16;  // null unless the frame is calling a Java method
constexpr int32_t kMethod = -24;

}  // namespace hotseam::hotspot::slots
