#pragma once

#include <ucontext.h>

#include <array>
#include <cstddef>

#include "unwind/common/frame.hpp"

namespace hotseam::unwind {

// Numbered as instructions encode them.
enum Register : uint8_t { rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15, kRegisters };

constexpr std::array<uint8_t, kRegisters> kDwarfNumber{0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
constexpr uint8_t kDwarfFp = kDwarfNumber[rbp];
constexpr uint8_t kDwarfSp = kDwarfNumber[rsp];
constexpr uint8_t kDwarfPc = 16;
// A bit for each, by its DWARF number, that a call leaves as it was.
constexpr uint32_t kKeptByCalls = 1 << kDwarfNumber[rbx] | 1 << kDwarfFp | 0xf << kDwarfNumber[r12];

// A leaf function may keep data this far below the stack pointer.
constexpr Address kRedZone = 128;
// What a signal takes from a stack: the registers of AVX-512, the red zone and the handler's first frames.
constexpr size_t kSignalFrameSize = 4608;

constexpr Address page_size() {
  return 4096;
}

constexpr Address without_signature(Address return_address) {
  return return_address;
}

inline Frame calling_frame(Address return_address, Address sp, Address fp) {
  return Frame{CodeAddress::returning_to(return_address), sp, fp};
}

// A call pushes its return address.
inline bool can_be_caller(const Frame& caller, const Frame& callee) {
  return caller.sp > callee.sp;
}

// A signal handler inherits the alignment check flag, under which any unaligned access is a SIGBUS. HotSpot sets it for
// a moment as it identifies the processor. Returning from the handler restores it.
[[gnu::always_inline]] inline void allow_unaligned_access() {
  asm volatile(
      "lea -128(%%rsp), %%rsp\n"
      "pushfq\n"
      "btrq $18, (%%rsp)\n"
      "popfq\n"
      "lea 128(%%rsp), %%rsp" ::
          : "cc", "memory");
}

constexpr Address context_slot(Address context, int index) {
  return context + offsetof(ucontext_t, uc_mcontext.gregs) + index * kWord;
}

inline Address pc_in(const ucontext_t& context) {
  return context.uc_mcontext.gregs[REG_RIP];
}

inline Address sp_in(const ucontext_t& context) {
  return context.uc_mcontext.gregs[REG_RSP];
}

template <Memory M>
std::optional<Address> register_of(const M& memory, const Frame& frame, Register which) {
  static constexpr std::array<uint8_t, kRegisters> kSlot{REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                                         REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                         REG_R12, REG_R13, REG_R14, REG_R15};
  if (which == rsp) return frame.sp;
  if (which == rbp) return frame.fp;
  if (frame.context == 0) return std::nullopt;
  return read_word(memory, context_slot(frame.context, kSlot[which]));
}

template <Memory M>
std::optional<Frame> interrupted_frame(const M& memory, Address context) {
  Reads in(memory);
  const Frame frame{CodeAddress::interrupted_at(in.word(context_slot(context, REG_RIP))),
                    in.word(context_slot(context, REG_RSP)), in.word(context_slot(context, REG_RBP)), context};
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
  const std::optional<Address> return_address = read_word(memory, frame.sp);
  return return_address ? std::optional(calling_frame(*return_address, frame.sp + kWord, frame.fp)) : std::nullopt;
}

// The ucontext_t of the frame that a signal handler returns to.
constexpr Address context_in_signal_frame(Address sp) {
  return sp;
}

// The kernel puts the siginfo_t after its own ucontext, whose signal mask is one word.
constexpr Address signal_info_beside(Address context) {
  return context + offsetof(ucontext_t, uc_sigmask) + kWord;
}

template <Memory M>
StackSnapshot snapshot_of(const M& memory, const Frame& frame) {
  StackSnapshot snapshot;
  snapshot.registers[kDwarfPc] = frame.pc.value();
  snapshot.known_registers = 1U << kDwarfPc;
  snapshot.pc_is_return_address = frame.pc.is_return_address();
  snapshot.copied_from = frame.pc.is_return_address() ? frame.sp : frame.sp - kRedZone;
  for (uint8_t r = 0; r < kRegisters; ++r) {
    if (const auto value = register_of(memory, frame, static_cast<Register>(r))) {
      snapshot.registers[kDwarfNumber[r]] = *value;
      snapshot.known_registers |= 1U << kDwarfNumber[r];
    }
  }
  return snapshot;
}

}  // namespace hotseam::unwind
