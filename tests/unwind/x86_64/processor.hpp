#pragma once

#include <csignal>

#include "unwind/arch.hpp"

namespace hotseam::test::processor {

constexpr uint8_t kSp = unwind::rsp;
constexpr uint8_t kFp = unwind::rbp;
constexpr uint8_t kBcp = unwind::r13;

constexpr const char* kCall = "e8 00 00 00 00";
constexpr const char* kReturn = "c3";
constexpr const char* kNop = "90";
constexpr const char* kTrap = "cc";
constexpr const char* kLeaveFourWords = "48 83 c4 10 5d c3";      // add rsp, 16; pop rbp; ret
constexpr const char* kLeaveSixWords = "48 83 c4 20 5d c3";       // add rsp, 32; pop rbp; ret
constexpr const char* kLeaveFourteenWords = "48 83 c4 60 5d c3";  // add rsp, 96; pop rbp; ret
constexpr const char* kLoop = "48 ff c9 75 fb";                   // dec rcx; jne back
constexpr const char* kDispatch = "41 0f b6 5d 00 41 ff 24 da";   // movzx ebx, [r13]; jmp [r10 + 8 * rbx]
constexpr const char* kAfterJavaCall = "48 8b 65 f0";             // mov rsp, [rbp - 16]

// No augmentation, so addresses are absolute; the frame ends at rsp + 8 with the return address.
constexpr const char* kCie = "10 00 00 00 00 00 00 00 01 00 01 78 10 0c 07 08 90 01 00 00";
// For a thread's first frame, one that ends at sp + 32, and one that ends 32 past another register.
constexpr std::array kFramePrograms{"07 10 00 00 00 00 00 00", "0e 20 86 02 00 00 00 00", "0c 03 20 86 02 00 00 00"};

// The C library has one of its own.
inline void set_signal_return(struct sigaction& /*action*/) {}

// The pc follows the registers.
inline unwind::Address& register_in(ucontext_t& context, size_t number) {
  static constexpr std::array kSlots{REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI, REG_R8,
                                     REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  return reinterpret_cast<unwind::Address&>(context.uc_mcontext.gregs[kSlots.at(number)]);
}

[[gnu::always_inline]] inline void capture_place(ucontext_t& context) {
  unwind::Address pc = 0;
  greg_t* registers = context.uc_mcontext.gregs;
  asm volatile("lea 0(%%rip), %0; mov %%rsp, %1; mov %%rbp, %2"
               : "=&r"(pc), "=m"(registers[REG_RSP]), "=m"(registers[REG_RBP]));
  registers[REG_RIP] = static_cast<greg_t>(pc);
}

}  // namespace hotseam::test::processor
