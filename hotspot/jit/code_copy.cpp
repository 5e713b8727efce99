#include "hotspot/jit/code_copy.hpp"

#include <unordered_map>

#include "base/class_names.hpp"
#include "base/interner.hpp"
#include "hotspot/arch.hpp"

namespace hotseam::hotspot {
namespace {

constexpr Address kLargestCopy = 1 << 20;

class CodeCopier {
 public:
  CodeCopier(const JitView& view, AddressRange range, const StubNamer& name_stub)
      : view_(view), range_(range), name_stub_(name_stub), code_{.start = range.start} {}

  std::optional<MachineCode> stub() && {
    code_.kind = MachineCode::Kind::stub;
    const Address blob = view_.code.blob_at(range_.start);
    code_.functions = {{.name = name_stub_(range_.start, view_.name_of_blob(blob))}};
    return blob != 0 && add_bytes_and_targets(blob) ? std::optional(std::move(code_)) : std::nullopt;
  }

  std::optional<MachineCode> nmethod(Address blob) && {
    NmethodView view = view_.nmethod(blob);
    const bool is_native = view_.method(view.method()).is_native();
    code_.tier = is_native ? Tier::native_method : view.tier();
    code_.osr = view.is_osr();
    const uint32_t entry = scope_of(0, view.method(), is_native || code_.osr ? -1 : 0);
    if (!add_bytes_and_targets(blob)) return std::nullopt;
    // As for samples, the prologue belongs to the method's first bytecode.
    add_stretch(is_native ? range_.end : view_.code.frame_complete_pc(blob), entry);
    if (!is_native) {
      view.for_each_pc_desc([&](Address pc, uint32_t scope) { add_stretch(pc, chain_of(view, scope)); });
    }
    code_.functions = std::move(functions_).values();
    code_.scopes = std::move(scopes_).values();
    return view.ok() && is_readable_ ? std::optional(std::move(code_)) : std::nullopt;
  }

 private:
  bool add_bytes_and_targets(Address blob) {
    if (range_.end <= range_.start || range_.end - range_.start > kLargestCopy) return false;
    code_.bytes.resize(range_.end - range_.start);
    if (!view_.memory.copy(range_.start, code_.bytes.data(), code_.bytes.size())) return false;
    // Nothing here decodes instructions. What only looks like a branch seldom leads to code, and the listing drops it.
    int32_t request = 0;
    for (Address pc = range_.start; pc < range_.end; pc += kInstructionAlignment) {
      JitView::Reader in(view_.memory);
      if (const int32_t loaded = trap_request_at(in, pc)) request = loaded;
      Address target = branch_target_at(in, pc);
      if (target == 0 || range_.contains(target)) continue;
      if (view_.code.range_of(blob).contains(target)) target = through_trampoline(in, target);
      if (add_target(pc, target, request)) request = 0;
    }
    return true;
  }

  bool add_target(Address pc, Address address, int32_t trap_request) {
    MachineCode::Target target{static_cast<uint32_t>(pc - range_.start)};
    if (const Address blob = view_.code.blob_at(address); blob == 0) {
      if (view_.code.range().contains(address) || !unwind::read_word(view_.memory, address)) return false;
      target.native_address = address;
    } else if (!view_.is_nmethod(blob)) {
      target.name = name_stub_(address, view_.name_of_blob(blob));
      target.is_trap = target.name == "UncommonTrapBlob";
      if (target.is_trap) target.name = trap_request != 0 ? view_.jit.deopt.words_for(trap_request).reason : "";
    } else if (view_.code.range_of(blob).contains(pc)) {
      target.name = "its own stub";
    } else {
      const MethodNames names = view_.method(view_.nmethod(blob).method()).names().value_or(MethodNames{});
      target.name = std::string(stable_class_name(view_.text(names.class_name))) + "." + view_.text(names.name);
    }
    code_.targets.push_back(std::move(target));
    return true;
  }

  void add_stretch(Address end, uint32_t scope) {
    if (end <= range_.start || scope == 0) return;
    const auto offset = static_cast<uint32_t>(std::min(end, range_.end) - range_.start);
    std::vector<MachineCode::Stretch>& stretches = code_.stretches;
    if (!stretches.empty() && offset <= stretches.back().end) return;
    if (!stretches.empty() && stretches.back().scope == scope) stretches.pop_back();
    stretches.push_back({offset, scope});
  }

  uint32_t chain_of(NmethodView<unwind::ProcessMemory>& view, uint32_t innermost) {
    std::vector<Scope> chain;
    for (uint32_t at = innermost; at != 0 && view.ok(); at = chain.back().caller) chain.push_back(view.scope_at(at));
    if (!chain.empty()) chain.front().bci = std::max(chain.front().bci, 0);
    uint32_t scope = 0;
    for (auto each = chain.rbegin(); each != chain.rend() && view.ok(); ++each) {
      scope = scope_of(scope, each->method, each->bci);
    }
    return scope;
  }

  uint32_t scope_of(uint32_t caller, Address address, int32_t bci) {
    const auto [known, is_new] = known_scopes_.try_emplace(mix(mix(address, caller), bci));
    if (!is_new) return known->second;
    const MethodView method = view_.method(address);
    const std::optional<MethodNames> names = method.valid() ? method.names() : std::nullopt;
    is_readable_ &= names.has_value();
    if (!names) return 0;
    const uint32_t function = functions_.intern({view_.text(names->class_name), view_.text(names->name),
                                                 view_.text(names->signature), view_.text(names->source_file)});
    return known->second = scopes_.intern({caller, function, bci, method.line_at(bci).value_or(0)}) + 1;
  }

  const JitView& view_;
  AddressRange range_;
  const StubNamer& name_stub_;
  MachineCode code_;
  Interner<MachineCode::Function> functions_;
  Interner<MachineCode::Scope> scopes_;
  std::unordered_map<uint64_t, uint32_t> known_scopes_;
  bool is_readable_ = true;
};

}  // namespace

std::optional<MachineCode> copy_nmethod(const JitView& view, const SiteOrigin& site, const StubNamer& name_stub) {
  const Address blob = view.nmethod_of(site);
  if (blob == 0) return std::nullopt;
  std::optional<MachineCode> code = CodeCopier(view, view.instructions_of(blob), name_stub).nmethod(blob);
  if (view.nmethod_of(site) != blob) code.reset();
  return code;
}

std::optional<MachineCode> copy_stub(const JitView& view, AddressRange stub, const StubNamer& name_stub) {
  return CodeCopier(view, stub, name_stub).stub();
}

AddressRange code_of_blob_at(const JitView& view, Address pc) {
  JitView::Reader in(view.memory);
  const Address blob = view.code.blob_at(pc);
  return blob != 0 ? AddressRange{view.vm.blob.code.in_blob(in, blob), view.code.range_of(blob).end} : AddressRange{};
}

}  // namespace hotseam::hotspot
