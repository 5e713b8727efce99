#include "hotspot/jit/choices.hpp"

#include "hotspot/arch.hpp"
#include "hotspot/code/bytecodes.hpp"
#include "hotspot/code/method_tables.hpp"
#include "hotspot/jit/call_profile.hpp"

namespace hotseam::hotspot {
namespace {

CompileCommands::Method names_of(const JitView& view, Address method) {
  const MethodNames names = view.method(method).names().value_or(MethodNames{});
  return {view.text(names.class_name), view.text(names.name), view.text(names.signature)};
}

uint32_t bytes_of(const JitView& view, Address method) {
  const AddressRange bytecodes = view.method(method).bytecodes();
  return bytecodes.end - bytecodes.start;
}

bool has_bits(JitView::Reader& in, Address method, JitLayout::Bits bits) {
  return (in.u32(method + bits.word) & bits.mask) != 0;
}

bool helps_escape_analysis(const CompileCommands::Method& method) {
  const bool is_boxing = method.name == "valueOf" && method.signature.size() > 2 && method.signature[2] == ')';
  return method.name == "<init>" || is_boxing || method.signature.ends_with("Iterator;");
}

void add_callee(const JitView& view, JitView::Reader& in, Address callee, uint32_t caller_id, DirectCall& call) {
  const JitLayout& jit = view.jit;
  const CompileCommands::Method names = names_of(view, callee);
  call.callee_bytes = bytes_of(view, callee);
  call.helps_escape_analysis = helps_escape_analysis(names);
  call.is_forbidden_by_command = jit.commands.forbids_inlining(names);
  call.is_forbidden_by_annotation = has_bits(in, callee, jit.dont_inline);
  const Address blob = in.word(callee + jit.code);
  call.callee_was_compiled_first = blob != 0 && view.nmethod(blob).compile_id() < caller_id;
  if (blob == 0 || view.nmethod(blob).tier() != Tier::c2) return;
  const AddressRange code = view.instructions_of(blob);
  const Address entry = blob + jit.deopt.verified_entry;
  call.callee_code_bytes =
      code.end - (jit.deopt.verified_entry_is_offset ? code.start + in.u16(entry) : in.word(entry));
  if (jit.uncounted_bytes != kAbsent) {
    call.callee_code_bytes -= std::min(in.u32(blob + jit.uncounted_bytes), call.callee_code_bytes);
  }
}

// A method handle's intrinsic jumps on with no frame, so the next frame is not what the bytecode calls.
bool is_by_method_handle(const JitNote& called) {
  return called.class_name == "java/lang/invoke/MethodHandle" &&
         (called.method == "invokeBasic" || called.method.starts_with("linkTo"));
}

}  // namespace

std::optional<JitNote> explain_call(const JitView& view, const SiteOrigin& site, const SiteOrigin* callee) {
  const Address blob = site.is_return_address ? view.nmethod_of(site) : 0;
  if (blob == 0) return std::nullopt;
  NmethodView nmethod = view.nmethod(blob);
  const PcDescMatch match = nmethod.pc_desc_for(site.pc());
  if (!match.is_exact) return std::nullopt;
  const Scope scope = nmethod.scope_at(match.scope);
  JitView::Reader in(view.memory);
  const Bytecode bytecode = Bytecodes(in, view.method(scope.method).bytecodes()).at(scope.bci);
  if (!in.ok() || bytecode.opcode < kInvokevirtual || bytecode.opcode > kInvokedynamic) return std::nullopt;

  JitNote note;
  if (bytecode.opcode != kInvokedynamic) {
    const MemberNames names = MethodTables(in, view.jit.values, scope.method).method_names(bytecode.operand);
    note = {.class_name = view.text(names.class_name), .method = view.text(names.name)};
  }
  if (is_dispatching_call(in, site.address)) {
    note.reason = JitReason::megamorphic;
  } else if (is_by_method_handle(note)) {
    note.reason = JitReason::method_handle;
  } else {
    const Address target = callee != nullptr ? view.method_of(*callee) : 0;
    if (target == 0) return std::nullopt;
    const AddressRange code = view.instructions_of(blob);
    DirectCall call{nmethod.tier() != Tier::c2, static_cast<uint32_t>(code.end - code.start)};
    for (Scope each = scope; nmethod.ok(); each = nmethod.scope_at(each.caller), ++call.depth) {
      call.recursions += each.method == target ? 1 : 0;
      if (each.caller == 0) break;
    }
    const std::optional<CallCounts> counts = read_call_counts(view, scope.method, scope.bci);
    call.has_counts = counts.has_value();
    call.calls = counts.value_or(CallCounts{}).calls;
    call.entries = counts.value_or(CallCounts{}).entries;
    add_callee(view, in, target, site.check, call);
    note = why_not_inlined(call, view.jit.limits);
  }
  return in.ok() && nmethod.ok() && view.nmethod_of(site) == blob ? std::optional(note) : std::nullopt;
}

std::optional<JitNote> explain_tier(const JitView& view, const SiteOrigin& site, bool code_cache_is_full) {
  const JitLayout& jit = view.jit;
  const Address method = view.method_of(site);
  if (method == 0) return std::nullopt;
  const uint32_t bytes = bytes_of(view, method);
  if (jit.huge_bytes != 0 && bytes > jit.huge_bytes && jit.has_c1) {
    return JitNote{JitReason::huge, bytes, jit.huge_bytes};
  }
  if (!jit.commands.is_empty() && jit.commands.excludes(names_of(view, method))) return JitNote{JitReason::excluded};
  if (!(site.is_compiled ? jit.has_c2 : jit.has_c1)) return JitNote{JitReason::compiler_off};
  JitView::Reader in(view.memory);
  if (has_bits(in, method, jit.is_not_compilable) || has_bits(in, method, jit.is_not_osr_compilable)) {
    return JitNote{JitReason::not_compilable};
  }
  if (code_cache_is_full) return JitNote{JitReason::code_cache_full};
  return has_bits(in, method, jit.is_queued) ? std::optional(JitNote{JitReason::queued}) : std::nullopt;
}

bool is_at_entry(const JitView& view, const SiteOrigin& site) {
  const Address blob = site.is_return_address ? 0 : view.nmethod_of(site);
  // A signal comes after the instruction that took the time.
  return blob != 0 && !view.nmethod(blob).is_osr() && site.address <= view.code.frame_complete_pc(blob);
}

// Such a class also calls its superclass's constructor, and may box and unbox.
std::string method_behind_lambda(const JitView& view, Address klass, std::string_view class_name) {
  if (class_name.find("$$Lambda") == std::string_view::npos) return "";
  JitView::Reader in(view.memory);
  const ValueLayout& layout = view.jit.values;
  const ConstantPoolView pool(in, layout, in.word(klass + layout.classes.constants));
  std::string found;
  for (uint32_t index = 1; index < std::min(pool.length(), 256U) && in.ok(); ++index) {
    if (!pool.is_method(index)) continue;
    const std::string name = view.text(pool.names_at(index).name);
    const bool is_usual = name == "<init>" || name == "valueOf" || name.ends_with("Value");
    if (found.empty() || found == "<init>" || !is_usual) found = name;
    if (!is_usual) break;
  }
  return in.ok() ? found : "";
}

}  // namespace hotseam::hotspot
