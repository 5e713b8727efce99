#include "hotspot/layout/deopt_layout.hpp"

#include "hotspot/layout/vm_lookup.hpp"

namespace hotseam::hotspot {
namespace {

using Kind = VmStructs::Kind;

constexpr int kActionBits = 3;
constexpr auto kActions = std::to_array<std::string_view>(
    {"none", "maybe_recompile", "reinterpret", "make_not_entrant", "make_not_compilable"});

// A JVM with JVMCI shares three numbers between C2's reasons and Graal's, and logs both names.
std::string_view second_name_of(std::string_view reason) {
  if (reason == "null_assert") return "_or_unreached0";
  if (reason == "intrinsic") return "_or_type_checked_inlining";
  return reason == "bimorphic" ? "_or_optimized_type_check" : "";
}

void read_reasons(const VmStructs& structs, VmLookup& vm, DeoptLayout& layout) {
  const auto count = std::min<size_t>(vm.constant({"Deoptimization::Reason_LIMIT"}), layout.reasons.size());
  for (size_t i = 0; i < layout.reasons.size(); ++i) layout.reasons[i] = "reason" + std::to_string(i);
  if (const std::optional<int64_t> table = vm.optional(Kind::address, {"Deoptimization::_trap_reason_name"})) {
    for (size_t i = 0; i < count; ++i) {
      if (const char* name = reinterpret_cast<const char* const*>(*table)[i]) layout.reasons[i] = name;
    }
    return;
  }
  constexpr std::string_view kPrefix = "Deoptimization::Reason_";
  const bool has_jvmci = vm.optional(Kind::constant, {"Deoptimization::Reason_transfer_to_interpreter"}).has_value();
  for (const VmStructs::Entry& entry : structs.entries()) {
    if (entry.kind != Kind::constant || !entry.type.starts_with(kPrefix) || entry.type.ends_with("LIMIT")) continue;
    if (static_cast<size_t>(entry.value) >= count) continue;
    const std::string_view name = entry.type.substr(kPrefix.size());
    layout.reasons[entry.value] = std::string(name) + std::string(has_jvmci ? second_name_of(name) : "");
  }
}

}  // namespace

TrapWords DeoptLayout::words_for(int32_t request) const {
  // Anything but a negative number is the constant pool's index of a class.
  if (request >= 0) return {"unloaded", "reinterpret"};
  const auto bits = ~static_cast<uint32_t>(request);
  const uint32_t action = bits % (1 << kActionBits);
  return {reasons[(bits >> kActionBits) % reasons.size()], action < kActions.size() ? kActions[action] : "unknown"};
}

Result<DeoptLayout> read_deopt_layout(const VmStructs& structs) {
  VmLookup vm(structs);
  // JDK 9 to 22 have a state for unused code before it.
  const bool is_second_state = vm.has("CodeCache::_heap") || vm.has("nmethod::_immutable_data");
  DeoptLayout layout{.state = vm.offset({"nmethod::_state"}),
                     .verified_entry = vm.offset({"nmethod::_verified_entry_offset", "nmethod::_verified_entry_point"}),
                     .verified_entry_is_offset = vm.has("nmethod::_verified_entry_offset"),
                     .not_entrant = static_cast<uint8_t>(is_second_state ? 1 : 2),
                     .writes_over_entry = !vm.has("nmethod::_deopt_handler_entry_offset"),
                     .stack_base = vm.offset({"JavaThread::_stack_base"}),
                     .stack_size = vm.offset({"JavaThread::_stack_size"})};
  read_reasons(structs, vm, layout);
  return vm.if_complete(std::move(layout));
}

}  // namespace hotseam::hotspot
