#pragma once

#include "unwind/arch.hpp"
#include "unwind/common/noting_memory.hpp"
#include "unwind/module_finder.hpp"

namespace hotseam::unwind {

struct NativeSite {
  Id module = 0;  // a module that was loaded again has a new id, which outdates the entry
  Id site = 0;
  UnwindRule rule;
};

struct NativeCache {
  ModuleCache modules;
  LossyCache<NativeSite, 32768> sites;
};

// Steps over frames of ELF modules. One serves one walk.
template <Memory M>
class NativeStepper {
 public:
  NativeStepper(const M& memory, const LoaderList& list, NativeCache& cache, NativeCatalog& catalog)
      : memory_(memory), cache_(cache), catalog_(catalog), modules_(memory, list, cache.modules, catalog) {}

  ModuleFinder<M>& modules() { return modules_; }

  Step step(const Frame& frame) {
    UnwindRule unused;
    return step(frame, unused);
  }

  // It sets `lasting_rule` if the frame's module is never unloaded.
  Step step(const Frame& frame, UnwindRule& lasting_rule) {
    const Module* module = modules_.find(frame.pc.instruction());
    if (module == nullptr) return Step::stop(0, WalkEnd::unknown_code);
    const auto [module_id, site, rule] = describe(*module, frame.pc);
    if (module->lasts) lasting_rule = rule;

    using Kind = UnwindRule::Kind;
    if (rule.kind == Kind::outermost) return Step::stop(site, WalkEnd::whole);
    if (rule.kind == Kind::too_complex) return Step::stop(site, WalkEnd::no_unwind_rule);
    if (rule.kind == Kind::unreadable) return Step::stop(site, WalkEnd::bad_read);
    if (rule.kind == Kind::missing && module->has_go_code) {
      const GoStep go(memory_, frame, module->image.range);
      if (go.is_first_of_goroutine()) return Step::stop(site, WalkEnd::whole);
      if (const std::optional<Frame> caller = go.caller()) return Step::to(site, caller, WalkEnd::whole);
    }
    if (rule.kind == Kind::missing)
      return Step::to(site, caller_by_running_ahead(*module, frame), WalkEnd::no_unwind_rule);
    const std::optional<Frame> caller = apply_rule(memory_, rule, frame);
    // Only a signal handler may be on another stack than its caller.
    if (caller && caller->sp <= frame.sp && rule.kind != Kind::signal_frame) {
      return Step::stop(site, WalkEnd::bad_stack_pointer);
    }
    return Step::to(site, caller, WalkEnd::bad_read);
  }

 private:
  NativeSite describe(const Module& module, CodeAddress pc) {
    const std::optional<NativeSite> known = cache_.sites.find(pc.key());
    if (known && known->module == module.id) return *known;

    const NotingMemory memory(memory_);
    const Address table = module.image.eh_frame_hdr;
    UnwindRule rule = table != 0 ? find_unwind_rule(memory, table, pc.instruction()) : UnwindRule{};
    if (rule.kind == UnwindRule::Kind::missing && is_in_start(memory, pc)) rule.kind = UnwindRule::Kind::outermost;
    if (memory.has_failed()) rule.kind = UnwindRule::Kind::unreadable;
    // No call leads to a signal trampoline: the return address is its first byte.
    const Address named_by = rule.kind == UnwindRule::Kind::signal_frame ? pc.value() : pc.instruction();
    const Id site = module.id != 0 ? catalog_.define_native_site(module.id, named_by - module.image.bias) : 0;
    if (site != 0 && !memory.has_failed()) cache_.sites.put(pc.key(), {module.id, site, rule});
    return {module.id, site, rule};
  }

  // Hand-written assembly often has no call frame information; libjvm's own copy loops are among it.
  [[gnu::noinline]] std::optional<Frame> caller_by_running_ahead(const Module& module, const Frame& frame) const {
    constexpr int kBudget = 200;
    RunAhead run(memory_, frame, module.image.range, kBudget);
    const RunStop stop = run.run_to_exit();
    // A PLT entry leaves at once, by a jump through memory.
    const bool is_plt = stop == RunStop::at_table_jump && run.pc() - frame.pc.value() <= 16;
    const std::optional<Frame> caller = stop == RunStop::at_return || is_plt ? run.caller_on_top() : std::nullopt;
    return caller && caller->sp > frame.sp && follows_call(memory_, caller->pc.value()) ? caller : std::nullopt;
  }

  const M& memory_;
  NativeCache& cache_;
  NativeCatalog& catalog_;
  ModuleFinder<M> modules_;
};

}  // namespace hotseam::unwind
