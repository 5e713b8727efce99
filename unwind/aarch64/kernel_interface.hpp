// What the kernel and the dynamic loader do in this processor's own way.
#pragma once

#include <asm/perf_regs.h>
#include <elf.h>

#include <cerrno>

#include "unwind/aarch64/instruction.hpp"
#include "unwind/common/kernel_visit.hpp"

namespace hotseam::unwind {

constexpr uint32_t kFunctionRelocation = R_AARCH64_JUMP_SLOT;
constexpr uint32_t kTableRelocation = R_AARCH64_GLOB_DAT;
constexpr uint32_t kDataRelocation = R_AARCH64_ABS64;

// The headers of glibc 2.17 lack it.
constexpr long kMemfdCreateCall = 279;
constexpr std::array<long, 0> kOlderInputCalls{};

// Only the code at the pc tells: a system call is the instruction before it, and any load or store may have faulted.
constexpr bool kRegistersShowKernelVisit = false;

template <Memory M>
KernelVisit kernel_visit_at(const M& memory, Address pc, Address sp) {
  constexpr uint32_t kGroupMask = 0x0a00'0000;
  constexpr uint32_t kLoadsAndStores = 0x0800'0000;
  Reads in(memory);
  const uint32_t next = in.u32(pc);
  return {pc, sp, in.u32(pc - kInstructionSize) == kSystemCallInstruction, (next & kGroupMask) == kLoadsAndStores,
          next == kSystemCallInstruction};
}

// For the context of a signal.
template <Memory M>
KernelVisit last_kernel_visit(const M& memory, const ucontext_t& context) {
  KernelVisit visit = kernel_visit_at(memory, pc_in(context), sp_in(context));
  visit.is_cut_short |= visit.is_system_call && static_cast<int64_t>(context.uc_mcontext.regs[0]) == -EINTR;
  return visit;
}

constexpr uint64_t kPerfRegisters = uint64_t{1} << PERF_REG_ARM64_SP | uint64_t{1} << PERF_REG_ARM64_PC;

// For a sample of perf_event. value(i) gives the i-th of kPerfRegisters.
template <Memory M, class Values>
KernelVisit kernel_visit_of_sample(const M& memory, Values value) {
  return kernel_visit_at(memory, value(1), value(0));
}

}  // namespace hotseam::unwind
