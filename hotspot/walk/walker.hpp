// Walks one thread's stack across Java and native frames. It is safe in a signal handler.
#pragma once

#include <span>
#include <utility>

#include "hotspot/code/anchor.hpp"
#include "hotspot/walk/continuation_step.hpp"
#include "hotspot/walk/deoptimizing_step.hpp"
#include "hotspot/walk/seen_frames.hpp"
#include "unwind/native_stepper.hpp"

namespace hotseam::hotspot {

// Zeroed memory is an empty one.
struct WalkCache {
  SeenFrameCache seen;
  JavaCache java;
  unwind::NativeCache native;
};

// Native frames that the fast rules could not step over.
struct UnwalkedFrames {
  Frame from;
  size_t position = 0;     // where they belong among the sites
  Address stack_end = 0;   // the sp of the Java frame at which the walk went on, or 0
  AddressRange java_code;  // empty if it did not go on
};

struct Walk {
  size_t count = 0;  // of sites, from the innermost
  WalkEnd end = WalkEnd::whole;
  std::optional<UnwalkedFrames> unwalked;
  Address receiver = 0;  // if the innermost frame is a dispatch stub, the object that it was called for
};

// One serves one walk.
template <Memory M>
class Walker {
 public:
  Walker(const M& memory, const VmLayout& layout, const unwind::LoaderList& loader, WalkCache& cache, Catalog& catalog,
         InlineBuffer& buffer)
      : memory_(memory),
        layout_(layout),
        code_(memory, layout),
        native_(memory, loader, cache.native, catalog),
        sites_(memory, layout, code_, cache.java, catalog, buffer),
        java_{memory, layout, code_, sites_, native_.modules()},
        seen_(java_, cache.seen) {}

  unwind::ModuleFinder<M>& modules() { return native_.modules(); }

  // `java_thread` is 0 for a thread that the JVM does not know as one. Without `threads`, a walk ends where a
  // virtual thread's frames are in the heap.
  Walk walk(Frame frame, Address java_thread, std::span<Id> sites, const ThreadLayout* threads = nullptr) {
    thread_ = java_thread;
    seen_.fetch_ahead(frame.sp);
    if (java_thread != 0 && threads != nullptr && threads->continuations.entry != kAbsent) {
      java_.thaw_stubs = threads->continuations.stubs;
      if (!continuations_.begin(java_thread, *threads)) finish(WalkEnd::bad_read);
    }
    anchor_ = java_thread != 0 ? java_thread + layout_.thread.anchor : 0;
    // Some steps find no site, so the room for sites alone would not end a cycle.
    for (size_t steps = 0; walk_.count < sites.size() && steps < 2 * sites.size() + 8; ++steps) {
      if (frame.pc.is_return_address()) pass_seen_frames(frame, sites);
      if (walk_.count == sites.size()) break;
      const bool is_native = !code_.range().contains(frame.pc.value());
      if (is_native && frame.context != 0) last_interrupted_ = UnwalkedFrames{frame, walk_.count};
      const size_t position = walk_.count;
      Step step = is_native ? step_native(frame) : step_generated(frame, sites);
      if (step.site != 0) sites[walk_.count++] = step.site;
      if (!is_native) {
        last_interrupted_.reset();
        last_java_sp_ = frame.sp;
      }
      if (is_native && !step.caller) step.caller = resume_in_java(frame, position, step.end);
      if (!step.caller) return finish(step.end);
      frame = *step.caller;
    }
    return finish(WalkEnd::truncated);
  }

  // After the walk: the site of the method that the thread is compiling, or 0. A compiler has no Java frames.
  Id compile_task_site(AddressRange live_stack) {
    if (thread_ == 0 || has_entered_java_) return 0;
    const std::optional<CompileTask> task = compile_task_of(memory_, layout_.compiler, thread_, live_stack);
    return task ? sites_.compile_task_site(*task) : 0;
  }

 private:
  Walk finish(WalkEnd end) {
    if (walk_.end == WalkEnd::whole) walk_.end = end;
    return walk_;
  }

  void pass_seen_frames(Frame& frame, std::span<Id> sites) {
    if (last_java_sp_ == 0 && continuations_.is_freezing()) return;
    const auto passed =
        seen_.pass(frame, sites.subspan(walk_.count), [&](Address pc) { return continuations_.is_its_code(pc); });
    walk_.count += passed.count;
    if (passed.last_java_sp == 0) return;
    last_interrupted_.reset();
    last_java_sp_ = passed.last_java_sp;
  }

  Step step_native(const Frame& frame) {
    const Id outermost = frame.pc.is_return_address() ? seen_.site_of(frame) : 0;
    if (outermost != 0) return Step::stop(outermost, WalkEnd::whole);
    unwind::UnwindRule lasting;
    const Step step = native_.step(frame, lasting);
    if (lasting.kind == unwind::UnwindRule::Kind::outermost) seen_.note_site(frame, step.site);
    seen_.note_native(frame, step.site, lasting);
    return step;
  }

  Step step_interpreted(const Frame& frame) {
    InterpretedStep interpreted(java_, frame);
    const Step step = interpreted.step();
    if (step.caller && interpreted.is_at_known_call()) seen_.note_interpreted(frame, step.site);
    return step;
  }

  Step step_generated(const Frame& frame, std::span<Id> sites) {
    const Address pc = frame.pc.value();
    if (const bool is_first = last_java_sp_ == 0; continuations_.may_apply(frame, is_first)) {
      if (const std::optional<Step> step = continuations_.step(frame, is_first, sites, walk_.count)) return *step;
    }
    if (code_.interpreter().contains(pc)) return step_interpreted(frame);
    if (pc == code_.call_stub_return()) return step_entry(frame);
    const std::optional<CodeInfo> info = sites_.describe(frame.pc);
    if (!info) return Step::stop(0, WalkEnd::unknown_code);
    if (info->is_nmethod) {
      seen_.note_compiled(frame, *info);
      return step_compiled(java_, frame, *info);
    }
    if (java_.is_return_barrier(frame.pc)) return Step::stop(0, WalkEnd::virtual_thread);
    if (info->is_dispatch_stub && walk_.count == 0) {
      walk_.receiver = unwind::register_of(memory_, frame, kReceiverRegister).value_or(0);
    }
    Step step = StubStep(java_, frame, *info).step();
    if (!info->is_deopt_blob || !DeoptimizingStep(java_, thread_).passes_over_frames(frame, step)) return step;
    // The JVM's record of the caller leaves out what a virtual thread has in the heap.
    if (step.caller && !frame.pc.is_return_address() && continuations_.is_its_code(step.caller->pc.value())) {
      step = Step::stop(step.site, WalkEnd::virtual_thread);
    }
    if (walk_.count + 1 < sites.size()) {
      if (step.site != 0) sites[walk_.count++] = step.site;
      step.site = sites_.deoptimization_mark();
    }
    return step;
  }

  // The call stub, by which C++ calls Java. Its wrapper has the anchor of the Java frames further out.
  Step step_entry(const Frame& frame) {
    Id site = frame.pc.is_return_address() ? seen_.site_of(frame) : 0;
    if (site == 0) {
      site = sites_.describe(frame.pc).value_or(CodeInfo{}).site;
      if (site == 0) return Step::stop(0, WalkEnd::unknown_code);
      seen_.note_site(frame, site);
    }
    if (frame.fp <= frame.sp) return Step::stop(site, WalkEnd::bad_stack_pointer);
    has_entered_java_ = true;
    anchor_ = java_.slot(frame, kCallWrapperSlot) + layout_.thread.call_wrapper_anchor;
    return Step::to(site, unwind::caller_of_frame_ending_at(memory_, frame.fp + slots::kFrameEnd), WalkEnd::bad_read);
  }

  // The native frames have ended at `frame`, with or without reason.
  std::optional<Frame> resume_in_java(const Frame& frame, size_t position, WalkEnd& end) {
    std::optional<Frame> java = anchored_frame(memory_, layout_, code_, std::exchange(anchor_, 0));
    // An upcall stub of the foreign function API leaves the anchor of frames that were walked already.
    if (java && java->sp <= last_java_sp_) java.reset();
    if (end == WalkEnd::no_unwind_rule && !walk_.unwalked && walk_.end == WalkEnd::whole) {
      // The rule may need any register, and those are known at an interruption only.
      constexpr Address kFurthestBack = 8192;
      const bool go_back = last_interrupted_ && frame.sp - last_interrupted_->from.sp < kFurthestBack;
      UnwalkedFrames unwalked = go_back ? *last_interrupted_ : UnwalkedFrames{frame, position};
      unwalked.stack_end = java ? java->sp : 0;
      unwalked.java_code = java ? code_.range() : AddressRange{};
      walk_.count = unwalked.position;
      walk_.unwalked = unwalked;
      end = WalkEnd::whole;
    } else if (java) {
      finish(end == WalkEnd::whole ? WalkEnd::no_unwind_rule : end);
    }
    return java;
  }

  const M& memory_;
  const VmLayout& layout_;
  CodeCache<M> code_;
  unwind::NativeStepper<M> native_;
  JavaSites<M> sites_;
  JavaContext<M> java_;
  SeenFrames<M> seen_;
  ContinuationStep<M> continuations_{java_};

  Address thread_ = 0;
  Address anchor_ = 0;
  Address last_java_sp_ = 0;
  bool has_entered_java_ = false;
  std::optional<UnwalkedFrames> last_interrupted_;  // within the present run of native frames
  Walk walk_;
};

}  // namespace hotseam::hotspot
