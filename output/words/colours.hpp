// What a frame's colour says, in the page and in a static graph.
#pragma once

#include <array>

#include "profile/ownership.hpp"

namespace hotseam::output {

struct Colour {
  std::string_view id;  // in the viewer's style sheet, to which a test holds `rgb`
  std::string_view text;
  uint32_t rgb;
};

constexpr auto kColours = std::to_array<Colour>({
    {"application", "application", 0x45c0a4},
    {"jdk", "JDK and runtime", 0x99ddff},
    {"native", "native", 0xeb8570},
    {"jvm", "JVM", 0xf3e296},
    {"kernel", "kernel", 0xb5411f},
    {"label", "label", 0xd9dcdc},
    {"marker", "incomplete stack", 0x5c0a18},
});

// An index of kColours.
inline size_t colour_of(const Frame& frame, const Function& function) {
  switch (frame.kind) {
    case FrameKind::native:
    case FrameKind::inlined_native:
      return 2;
    case FrameKind::jvm:
    case FrameKind::inlined_jvm:
    case FrameKind::stub:
      return 3;
    case FrameKind::kernel:
      return 4;
    case FrameKind::label:
    case FrameKind::thread:
      return 5;
    case FrameKind::marker:
      return 6;
    default:
      return rank_of_class(function.class_name) == Rank::application ? 0 : 1;
  }
}

}  // namespace hotseam::output
