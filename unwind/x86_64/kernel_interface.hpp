// What the kernel and the dynamic loader do in this processor's own way.
#pragma once

#include <asm/perf_regs.h>
#include <elf.h>
#include <sys/syscall.h>

#include <cerrno>

#include "unwind/common/kernel_visit.hpp"
#include "unwind/x86_64/registers.hpp"

namespace hotseam::unwind {

constexpr uint32_t kFunctionRelocation = R_X86_64_JUMP_SLOT;
constexpr uint32_t kTableRelocation = R_X86_64_GLOB_DAT;
constexpr uint32_t kDataRelocation = R_X86_64_64;

// The headers of glibc 2.17 lack it.
constexpr long kMemfdCreateCall = 319;
// Calls for input and output that newer processors have only a successor of.
constexpr std::array<long, 4> kOlderInputCalls{SYS_poll, SYS_select, SYS_epoll_wait, SYS_open};

// A system call leaves its end in rcx. A fault sets the resume flag, as does an interrupt amid a string instruction.
constexpr bool kRegistersShowKernelVisit = true;
constexpr uint64_t kResumeFlag = 1 << 16;

// For the context of a signal.
template <Memory M>
KernelVisit last_kernel_visit(const M& /*memory*/, const ucontext_t& context) {
  const greg_t* registers = context.uc_mcontext.gregs;
  const greg_t to_end = registers[REG_RCX] - registers[REG_RIP];
  return {pc_in(context), sp_in(context), to_end == 0, (registers[REG_EFL] & kResumeFlag) != 0,
          to_end == 2 || (to_end == 0 && registers[REG_RAX] == -EINTR)};
}

constexpr uint64_t kPerfRegisters =
    1 << PERF_REG_X86_CX | 1 << PERF_REG_X86_SP | 1 << PERF_REG_X86_IP | 1 << PERF_REG_X86_FLAGS;

// For a sample of perf_event. value(i) gives the i-th of kPerfRegisters.
template <Memory M, class Values>
KernelVisit kernel_visit_of_sample(const M& /*memory*/, Values value) {
  const Address pc = value(2);
  return {pc, value(1), value(0) == pc, (value(3) & kResumeFlag) != 0};
}

}  // namespace hotseam::unwind
