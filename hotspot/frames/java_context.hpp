// What the steps over generated code share during one walk.
#pragma once

#include "hotspot/code/java_sites.hpp"
#include "hotspot/frames/frame_slots.hpp"
#include "unwind/arch.hpp"
#include "unwind/module_finder.hpp"

namespace hotseam::hotspot {

using unwind::Frame;
using unwind::RunAhead;
using unwind::RunStop;
using unwind::Step;

template <Memory M>
struct JavaContext {
  const M& memory;
  const VmLayout& layout;
  const CodeCache<M>& code;
  JavaSites<M>& sites;
  unwind::ModuleFinder<M>& modules;
  AddressRange thaw_stubs{};

  Address slot(const Frame& frame, int32_t offset) const { return Reads(memory).word(frame.fp + offset); }

  MethodView<M> method_in(const Frame& interpreted) const {
    return MethodView(memory, layout, interpreted.fp % kWord == 0 ? slot(interpreted, slots::kMethod) : 0);
  }

  // The caller of an interpreted frame, given the sp that it had at the call.
  std::optional<Frame> caller_of_interpreted(const Frame& frame, Address sp) const {
    std::optional<Frame> caller = unwind::caller_of_frame_ending_at(memory, frame.fp + slots::kFrameEnd);
    if (caller) caller->sp = layout.interpreter.caller_sp(frame.fp, sp);
    return caller && caller->sp != 0 ? caller : std::nullopt;
  }

  // Passes on a guessed caller only if a Java method could return there.
  std::optional<Frame> if_java_caller(const std::optional<Frame>& guess) const {
    return guess && is_java_caller(*guess) ? guess : std::nullopt;
  }

  // Stubs are called from other stubs and from C++ as well.
  std::optional<Frame> if_any_caller(const std::optional<Frame>& guess) const {
    if (!guess || is_java_caller(*guess)) return guess;
    const CodeAddress pc = guess->pc;
    if (code.interpreter().contains(pc.value())) return unwind::follows_call(memory, pc.value()) ? guess : std::nullopt;
    if (!code.range().contains(pc.value())) {
      return modules.find(pc.instruction()) != nullptr && unwind::follows_call(memory, pc.value()) ? guess
                                                                                                   : std::nullopt;
    }
    const std::optional<CodeInfo> info = sites.describe(pc);
    return info && info->follows_call ? guess : std::nullopt;
  }

  // A virtual thread's lowest frame returns into a stub that fetches the next ones from the heap.
  bool is_return_barrier(CodeAddress pc) const {
    if (!layout.has_virtual_threads || !pc.is_return_address() || code.interpreter().contains(pc.value())) return false;
    const std::optional<CodeInfo> info = sites.describe(pc);
    return info && !info->is_nmethod && !info->follows_call;
  }

 private:
  bool is_java_caller(const Frame& frame) const {
    const Address pc = frame.pc.value();
    if (!code.range().contains(pc)) return false;
    if (pc == code.call_stub_return()) return frame.fp > frame.sp;
    if (code.interpreter().contains(pc)) return frame.fp > frame.sp && method_in(frame).valid();
    if (thaw_stubs.contains(pc)) return is_return_barrier(frame.pc);
    const std::optional<CodeInfo> info = sites.describe(frame.pc);
    return info && (info->is_nmethod || info->is_upcall_stub) &&
           (info->has_pc_desc || info->is_deopt_handler || info->follows_call);
  }
};

}  // namespace hotseam::hotspot
