#pragma once

#include "unwind/arch.hpp"

namespace hotseam::unwind {

// It leaves `machine` at the row for that pc.
template <Memory M>
UnwindRule rule_at(const M& memory, const FrameInfo& info, Address pc, CfaMachine<M>& machine) {
  if (info.is_signal_frame) return {.kind = RuleKind::signal_frame};
  const CfaRow* row = machine.run();
  if (row != nullptr && row->return_address == CfaRow::kUndefined) return {.kind = RuleKind::outermost};
  if (row == nullptr || row->fp == CfaRow::kElsewhere || row->sp_has_rule) return {.kind = RuleKind::too_complex};
  return rule_of_row(memory, info, *row, pc);
}

template <Memory M>
UnwindRule find_unwind_rule(const M& memory, Address eh_frame_hdr, Address pc) {
  const std::optional<FrameInfo> info = find_frame_info(memory, eh_frame_hdr, pc);
  if (!info) return {};
  CfaMachine machine(memory, *info, pc, {kDwarfFp, kDwarfSp});
  return rule_at(memory, *info, pc, machine);
}

}  // namespace hotseam::unwind
