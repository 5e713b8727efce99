// An interpreted frame that is complete. The processor's InterpretedStep finds out whether it is.
#pragma once

#include "hotspot/frames/java_context.hpp"

namespace hotseam::hotspot {

template <Memory M>
class InterpretedFrame {
 public:
  // An interrupted frame has its bytecode pointer in `bcp_register`.
  InterpretedFrame(const JavaContext<M>& java, unwind::Register bcp_register)
      : java_(java), bcp_register_(bcp_register) {}

  // After the step.
  bool knows_bci() const { return knows_bci_; }

  Step step(const Frame& frame) {
    const Step broken = Step::stop(0, WalkEnd::bad_interpreted_frame);
    if (frame.fp <= frame.sp) return broken;
    const MethodView<M> method = java_.method_in(frame);
    if (!method.valid()) return broken;
    const std::optional<int32_t> bci = bci_in(frame, method);
    knows_bci_ = bci.has_value();
    const std::optional<Frame> caller = java_.caller_of_interpreted(frame, java_.slot(frame, slots::kCallerSp));
    // On its way to on-stack replacement, JDK 8 has another use for the bytecode pointer's slot.
    if (!bci && !java_.if_java_caller(caller)) return broken;
    const Id site = java_.sites.interpreted_site(method, bci.value_or(-1));
    return site != 0 ? Step::to(site, caller, broken.end) : broken;
  }

  // For a frame that is not complete yet.
  Id site_at_entry(Address method_address) const {
    const MethodView method(java_.memory, java_.layout, method_address);
    return method.valid() ? java_.sites.interpreted_site(method, method.is_native() ? -1 : 0) : 0;
  }

 private:
  std::optional<int32_t> bci_in(const Frame& frame, const MethodView<M>& method) const {
    if (method.is_native()) return -1;
    const AddressRange bytecodes = method.bytecodes();
    if (frame.context != 0) {
      const std::optional<Address> running = unwind::register_of(java_.memory, frame, bcp_register_);
      if (!running) return std::nullopt;
      if (bytecodes.contains(*running)) return *running - bytecodes.start;
    }
    // The slot is written before each call only. JDK 8 turns it into a bci while it collects garbage.
    const std::optional<Address> bcp = unwind::read_word(java_.memory, frame.fp + java_.layout.interpreter.bcp_slot);
    if (!bcp) return std::nullopt;
    if (bytecodes.contains(*bcp)) return *bcp - bytecodes.start;
    return bytecodes.contains(bytecodes.start + *bcp) ? std::optional<int32_t>(*bcp) : std::nullopt;
  }

  const JavaContext<M>& java_;
  unwind::Register bcp_register_;
  bool knows_bci_ = false;
};

}  // namespace hotseam::hotspot
