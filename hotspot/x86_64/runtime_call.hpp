// How generated code calls the JVM and its own stubs.
#pragma once

#include <emmintrin.h>

#include <vector>

#include "hotspot/frames/call_patch.hpp"
#include "hotspot/layout/vm_layout.hpp"
#include "unwind/arch.hpp"

namespace hotseam::hotspot {

// The JVM calls a stub through a pointer after each write to generated code, so those can be watched.
constexpr bool kHasFlushStub = true;

constexpr uint8_t kCallOpcode = 0xe8;
constexpr uint8_t kJumpOpcode = 0xe9;

// The calls from `code` into `library`, in order. It ends at the first bytes that are no instruction.
template <Memory M>
std::vector<RuntimeCall> calls_into(const M& memory, AddressRange code, AddressRange library) {
  constexpr uint8_t kLoadLength = 10;
  std::vector<RuntimeCall> calls;
  Reads in(memory);
  uint8_t length_before = 0;
  for (Address pc = code.start; pc < code.end;) {
    const unwind::Instruction instruction = unwind::instruction_at(memory, pc);
    if (instruction.length == 0) break;
    const Address next = pc + instruction.length;
    RuntimeCall call;
    if (instruction.opcode == kCallOpcode) call = {next - 4, false, next + in.i32(next - 4)};
    const bool calls_register = instruction.opcode == 0xff && instruction.group() == 2 && !instruction.rm_is_memory;
    if (calls_register && length_before == kLoadLength && (in.u8(pc - kWord - 1) & 0xf8) == 0xb8) {
      call = {pc - kWord, true, in.word(pc - kWord)};
    }
    if (library.contains(call.target)) calls.push_back(call);
    length_before = instruction.length;
    pc = next;
  }
  return calls;
}

// What the direct call that returns to `pc` has called, or 0.
template <Memory M>
Address callee_before(const M& memory, Address pc) {
  Reads in(memory);
  return in.u8(pc - 5) == kCallOpcode ? pc + in.i32(pc - 4) : 0;
}

// Up to JDK 25, the JVM closes an nmethod by writing this over its entry.
template <Memory M>
bool is_closed_entry(const M& memory, Address entry) {
  return Reads(memory).u8(entry) == kJumpOpcode;
}

// Whether `code` has a direct call that is followed by ud0. From JDK 21 on, whoever invalidates an nmethod writes that
// after each of its Java calls.
template <Memory M>
bool has_closed_call(const M& memory, AddressRange code) {
  constexpr uint32_t kUd0 = 0x00ff0f;
  for (Address pc = code.start; pc < code.end; ++pc) {
    if ((Reads(memory).u32(pc) & 0xffffff) == kUd0 && callee_before(memory, pc) != 0) return true;
  }
  return false;
}

// False if neither of the last two can hold for this cache line, which must be readable. It reads nothing else.
inline bool may_show_closed_code(Address line) {
  constexpr uint64_t kPossibleEntries = 0x1111'1111'1111'1111;  // the JVM aligns them, to patch them in one store
  const auto places_of = [line](uint8_t byte) {
    uint64_t places = 0;
    for (size_t i = 0; i < 4; ++i) {
      const __m128i bytes = _mm_load_si128(reinterpret_cast<const __m128i*>(line) + i);
      const uint64_t found = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(static_cast<char>(byte))));
      places |= found << (16 * i);
    }
    return places;
  };
  return ((places_of(kJumpOpcode) & kPossibleEntries) | (places_of(0x0f) << 1 & places_of(0xff))) != 0;
}

}  // namespace hotseam::hotspot
