#pragma once

#include <sys/auxv.h>
#include <ucontext.h>

#include <array>
#include <csignal>
#include <cstddef>

#include "unwind/common/frame.hpp"

namespace hotseam::unwind {

// x0 to x28 go by their numbers, as in instructions and in DWARF.
enum Register : uint8_t { kFp = 29, kLr = 30, kSp = 31, kRegisters = 32 };

constexpr uint8_t kDwarfFp = kFp;
constexpr uint8_t kDwarfSp = kSp;
constexpr uint8_t kDwarfPc = 32;
// A bit for each that a call leaves as it was: x19 to x29.
constexpr uint32_t kKeptByCalls = 0x7ff << 19;

constexpr Address kRedZone = 0;
// What a signal takes from a stack: the kernel's frame, and the handler's first ones.
constexpr size_t kSignalFrameSize = 6144;

// 4, 16 or 64 KB, as the kernel was built.
inline Address page_size() {
  return getauxval(AT_PAGESZ);
}

// A function may sign its return address in the bits that addresses leave unused. How many those are depends on the
// kernel, so the processor is asked. One that cannot sign takes xpaclri for a no-op.
[[gnu::always_inline]] inline Address without_signature(Address return_address) {
  register Address link asm("x30") = return_address;
  asm("hint #7" : "+r"(link));
  return link;
}

inline Frame calling_frame(Address return_address, Address sp, Address fp) {
  return Frame{CodeAddress::returning_to(without_signature(return_address)), sp, fp};
}

// A call leaves sp as it is, so only a function that calls another must have a frame.
inline bool can_be_caller(const Frame& caller, const Frame& callee) {
  return caller.sp > callee.sp || (caller.sp == callee.sp && !callee.pc.is_return_address());
}

inline void allow_unaligned_access() {}

// sp and the pc follow x30.
constexpr Address context_slot(Address context, int number) {
  return context + offsetof(ucontext_t, uc_mcontext.regs) + number * kWord;
}

inline Address pc_in(const ucontext_t& context) {
  return context.uc_mcontext.pc;
}

inline Address sp_in(const ucontext_t& context) {
  return context.uc_mcontext.sp;
}

template <Memory M>
std::optional<Address> register_of(const M& memory, const Frame& frame, uint8_t which) {
  if (which == kSp) return frame.sp;
  if (which == kFp) return frame.fp;
  if (frame.context == 0) return std::nullopt;
  return read_word(memory, context_slot(frame.context, which));
}

template <Memory M>
std::optional<Frame> interrupted_frame(const M& memory, Address context) {
  Reads in(memory);
  const Frame frame{CodeAddress::interrupted_at(in.word(context_slot(context, kDwarfPc))),
                    in.word(context_slot(context, kSp)), in.word(context_slot(context, kFp)), context};
  return in.ok() ? std::optional(frame) : std::nullopt;
}

// The caller of a frame that ends at `end` with a return address, and the caller's frame pointer below that.
template <Memory M>
[[gnu::always_inline]] inline std::optional<Frame> caller_of_frame_ending_at(const M& memory, Address end) {
  Reads in(memory);
  const Frame caller = calling_frame(in.word(end - kWord), end, in.word(end - 2 * kWord));
  return in.ok() ? std::optional(caller) : std::nullopt;
}

// The caller of a function that has been called and has not run yet.
template <Memory M>
std::optional<Frame> caller_before_first_instruction(const M& memory, const Frame& frame) {
  const std::optional<Address> return_address = register_of(memory, frame, kLr);
  return return_address ? std::optional(calling_frame(*return_address, frame.sp, frame.fp)) : std::nullopt;
}

// The kernel puts a siginfo_t at sp, and the ucontext_t after it.
constexpr Address context_in_signal_frame(Address sp) {
  return sp + sizeof(siginfo_t);
}

constexpr Address signal_info_beside(Address context) {
  return context - sizeof(siginfo_t);
}

template <Memory M>
StackSnapshot snapshot_of(const M& memory, const Frame& frame) {
  StackSnapshot snapshot;
  snapshot.registers[kDwarfPc] = frame.pc.value();
  snapshot.known_registers = uint64_t{1} << kDwarfPc;
  snapshot.pc_is_return_address = frame.pc.is_return_address();
  snapshot.copied_from = frame.sp;
  for (uint8_t r = 0; r < kRegisters; ++r) {
    if (const auto value = register_of(memory, frame, r)) {
      snapshot.registers[r] = *value;
      snapshot.known_registers |= uint64_t{1} << r;
    }
  }
  return snapshot;
}

}  // namespace hotseam::unwind
