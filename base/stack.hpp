// Words that the walker and the recording share. The numbers are part of the file format: add, never renumber.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/event.hpp"

namespace hotseam {

enum class Tier : uint8_t {
  interpreted = 0,
  c1 = 1,
  c1_counting = 2,
  c1_profiling = 3,
  c2 = 4,
  native_method = 5,  // a method declared native, in its wrapper or the interpreter's
};

enum class DeoptKind : uint8_t {
  trap = 0,         // compiled code met a case that it was not compiled for
  frame = 1,        // a running frame was deoptimized without a trap
  invalidated = 2,  // optimized code was thrown away without a trap
  routine = 3,      // a frame left C1's code only to go on in better code
};

// As the log's kind= spells it.
constexpr std::string_view kind_name(DeoptKind kind) {
  constexpr std::array<std::string_view, 4> kNames{"trap", "frame", "invalidated", "routine"};
  return kNames[static_cast<size_t>(kind)];
}

// "trap: unstable_if"
inline std::string reason_label(DeoptKind kind, std::string_view reason) {
  return std::string(kind_name(kind)).append(": ").append(reason);
}

// Why a walk stopped.
enum class WalkEnd : uint8_t {
  whole = 0,
  truncated = 1,
  bad_read = 2,
  unknown_code = 3,
  no_unwind_rule = 4,
  bad_stack_pointer = 5,
  bad_interpreted_frame = 6,
  bad_compiled_frame = 7,
  bad_stub_frame = 8,
  virtual_thread = 9,
  not_sampled = 10,
};
constexpr WalkEnd kLastWalkEnd = WalkEnd::not_sampled;

// The root frame of a stack that ended so; empty for a whole one.
constexpr std::string_view root_marker(WalkEnd end) {
  constexpr std::array<std::string_view, static_cast<size_t>(kLastWalkEnd) + 1> kMarkers{"",
                                                                                         "[truncated]",
                                                                                         "[broken: unreadable memory]",
                                                                                         "[broken: unknown code]",
                                                                                         "[broken: no unwind rule]",
                                                                                         "[broken: bad stack pointer]",
                                                                                         "[broken: interpreted frame]",
                                                                                         "[broken: compiled frame]",
                                                                                         "[broken: stub frame]",
                                                                                         "[broken: virtual thread]",
                                                                                         "[broken: not sampled]"};
  return kMarkers[static_cast<size_t>(end)];
}

// Where the unwinding of a copied stack starts, and where it should end.
struct StackSnapshot {
  std::array<uint64_t, 33> registers{};  // by DWARF number; aarch64 has the most
  uint64_t known_registers = 0;          // a bit for each
  bool pc_is_return_address = false;
  uint64_t copied_from = 0;
  // The walk went on at a Java frame in this range of code. Empty if it did not go on.
  uint64_t java_code_start = 0;
  uint64_t java_code_end = 0;
};

}  // namespace hotseam
