#pragma once

#include "unwind/arch.hpp"

extern "C" void return_from_signal();

namespace hotseam::test::processor {

inline void set_signal_return(struct sigaction& action) {
  constexpr int kHasRestorer = 0x0400'0000;
  action.sa_flags |= kHasRestorer;
  action.sa_restorer = return_from_signal;
}

constexpr uint8_t kSp = unwind::kSp;
constexpr uint8_t kFp = unwind::kFp;
constexpr uint8_t kBcp = 22;

constexpr const char* kCall = "00 04 00 94";
constexpr const char* kReturn = "c0 03 5f d6";
constexpr const char* kNop = "1f 20 03 d5";
constexpr const char* kTrap = "00 00 20 d4";
// ldp x29, x30, [sp, #SIZE - 16]; add sp, sp, #SIZE; ret
constexpr const char* kLeaveFourWords = "fd 7b 41 a9 ff 83 00 91 c0 03 5f d6";
constexpr const char* kLeaveSixWords = "fd 7b 42 a9 ff c3 00 91 c0 03 5f d6";
constexpr const char* kLeaveFourteenWords = "fd 7b 46 a9 ff c3 01 91 c0 03 5f d6";
constexpr const char* kLoop = "21 04 00 f1 e1 ff ff 54";                  // subs x1, x1, #1; b.ne back
constexpr const char* kDispatch = "c8 02 40 39 a9 5a 68 f8 20 01 1f d6";  // ldrb w8, [x22]; ldr x9, [x21, ...]; br x9
constexpr const char* kAfterJavaCall = "b4 03 5f f8";                     // ldur x20, [x29, #-16]

// No augmentation, so addresses are absolute; the frame ends at sp, with the return address in x30.
constexpr const char* kCie = "10 00 00 00 00 00 00 00 01 00 04 78 1e 0c 1f 00 00 00 00 00";
// For a thread's first frame, one that ends at sp + 32 and has signed x30, and one that ends 32 past another register.
constexpr std::array kFramePrograms{"07 1e 00 00 00 00 00 00", "2d 0e 20 9d 02 9e 01 00", "0c 13 20 9d 02 9e 01 00"};

// The pc follows the registers.
inline unwind::Address& register_in(ucontext_t& context, size_t number) {
  return *reinterpret_cast<unwind::Address*>(
      unwind::context_slot(reinterpret_cast<unwind::Address>(&context), static_cast<int>(number)));
}

[[gnu::always_inline]] inline void capture_place(ucontext_t& context) {
  mcontext_t& saved = context.uc_mcontext;
  asm volatile("adr %0, .; mov %1, sp; mov %2, x29" : "=&r"(saved.pc), "=&r"(saved.sp), "=&r"(saved.regs[kFp]));
}

}  // namespace hotseam::test::processor
