#pragma once

#include "unwind/common/noting_memory.hpp"
#include "unwind/module_finder.hpp"
#include "unwind/rule_finder.hpp"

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
    if (module == nullptr) return step_outside_modules(frame);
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
    if (caller && !can_be_caller(*caller, frame) && rule.kind != Kind::signal_frame) {
      return Step::stop(site, WalkEnd::bad_stack_pointer);
    }
    return Step::to(site, caller, WalkEnd::bad_read);
  }

 private:
  // A hook's trampoline has a page of its own, and so has an emulator's return from a signal.
  [[gnu::noinline]] Step step_outside_modules(const Frame& frame) const {
    if (const std::optional<Address> target = target_of_trampoline(frame.pc)) {
      return Step::to(0, Frame{CodeAddress::interrupted_at(*target), frame.sp, frame.fp, frame.context},
                      WalkEnd::bad_read);
    }
    if (!is_signal_return(memory_, frame.pc.value())) return Step::stop(0, WalkEnd::unknown_code);
    return Step::to(0, apply_rule(memory_, {.kind = RuleKind::signal_frame}, frame), WalkEnd::bad_read);
  }

  // It changes no register that a walk needs, so a thread in it is as good as at the target.
  std::optional<Address> target_of_trampoline(CodeAddress pc) const {
    if (pc.is_return_address()) return std::nullopt;
    // On aarch64 it has two instructions.
    for (const Address before : {0, 4}) {
      const Address start = pc.value() - before;
      auto code = kTrampoline;
      if (memory_.copy(start, code.data(), code.size()) && code == kTrampoline) {
        return read_word(memory_, start + code.size());
      }
    }
    return std::nullopt;
  }

  // For a return address that has no call frame information, as none in musl has.
  [[gnu::noinline]] RuleKind kind_by_code(const NotingMemory<M>& memory, const Module& module, CodeAddress pc) const {
    constexpr int kBudget = 4;
    if (is_signal_return(memory, pc.value())) return RuleKind::signal_frame;
    if (is_in_start(memory, pc)) return RuleKind::outermost;
    // The C library ends a thread, or the process, with the result of its first function. This run has no stack, so a
    // read that fails in it means nothing.
    RunAhead run(memory_, Frame{pc}, module.image.range, kBudget);
    const std::optional<Address> callee = run.run() == RunStop::after_call ? run.jump_target() : std::nullopt;
    if (!callee) return RuleKind::missing;
    const DynamicSymbols exported(memory, module.image);
    const bool ends = callee == exported.find("pthread_exit") || callee == exported.find("exit");
    return ends ? RuleKind::outermost : RuleKind::missing;
  }

  NativeSite describe(const Module& module, CodeAddress pc) {
    const std::optional<NativeSite> known = cache_.sites.find(pc.key());
    if (known && known->module == module.id) return *known;

    const NotingMemory memory(memory_);
    const Address table = module.image.eh_frame_hdr;
    UnwindRule rule = table != 0 ? find_unwind_rule(memory, table, pc.instruction()) : UnwindRule{};
    if (rule.kind == UnwindRule::Kind::missing && pc.is_return_address()) rule.kind = kind_by_code(memory, module, pc);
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
    const bool has_left = stop == RunStop::at_return || run.has_left_plt_entry(stop, frame.pc.value());
    const std::optional<Frame> caller = has_left ? run.caller_at_exit() : std::nullopt;
    return caller && can_be_caller(*caller, frame) && follows_call(memory_, caller->pc.value()) ? caller : std::nullopt;
  }

  const M& memory_;
  NativeCache& cache_;
  NativeCatalog& catalog_;
  ModuleFinder<M> modules_;
};

}  // namespace hotseam::unwind
