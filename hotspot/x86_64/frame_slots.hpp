// Offsets from rbp in HotSpot's interpreted frames and in the call stub's frame.
#pragma once

#include <cstdint>

namespace hotseam::hotspot::slots {

constexpr int32_t kFrameEnd = 16;  // past the saved rbp and the return address
constexpr int32_t kCallerSp = -8;
constexpr int32_t kSpAtCall = -16;  // null unless the frame is calling a Java method
constexpr int32_t kMethod = -24;
constexpr int32_t kLocals = -56;
constexpr int32_t kBcp = -64;
constexpr int32_t kBcpWithoutMirror = -56;  // JDK 8 does not keep the class in the frame

constexpr int32_t kCallWrapper = -48;

}  // namespace hotseam::hotspot::slots
