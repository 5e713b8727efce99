// Steps from a continuation's frames on the stack, through those in the heap, to its carrier's.
#pragma once

#include <span>

#include "hotspot/threads/threads.hpp"
#include "hotspot/walk/frozen_frames.hpp"

namespace hotseam::hotspot {

// One serves one walk.
template <Memory M>
class ContinuationStep {
 public:
  explicit ContinuationStep(const JavaContext<M>& java) : java_(java) {}

  // False if the thread cannot be read.
  bool begin(Address thread, const ThreadLayout& layout) {
    Reads in(java_.memory);
    layout_ = &layout;
    entry_ = in.word(thread + layout.continuations.entry);
    if (entry_ == 0) return in.ok();
    enter_special_ = java_.code.range_of(in.word(layout.continuations.enter_code));
    // The JVM moves the anchor there before it copies frames to the heap.
    is_freezing_ = in.word(thread + java_.layout.thread.anchor + java_.layout.thread.anchor_sp) == entry_;
    return in.ok();
  }

  // A quick test. `is_first` is for the innermost frame of generated code.
  bool may_apply(const Frame& frame, bool is_first) const {
    return (entry_ != 0 && is_first && (is_freezing_ || !frame.pc.is_return_address())) ||
           is_its_code(frame.pc.value());
  }
  bool is_its_code(Address pc) const {
    return entry_ != 0 && (enter_special_.contains(pc) || java_.thaw_stubs.contains(pc));
  }
  bool is_freezing() const { return is_freezing_; }

  // Empty for an ordinary frame. The sites before the step's own go into `sites`, from `count` on.
  [[gnu::noinline]] std::optional<Step> step(const Frame& frame, bool is_first, std::span<Id> sites, size_t& count) {
    const auto add = [&](Id site) {
      sites[count++] = site;
      return count < sites.size();
    };
    const Address pc = frame.pc.value();
    if (frame.sp > entry_) return std::nullopt;
    if (enter_special_.contains(pc)) return leave();
    const bool is_thawing = java_.thaw_stubs.contains(pc);
    std::optional<CodeInfo> info = is_thawing ? java_.sites.describe(frame.pc) : std::nullopt;
    if (is_thawing && !info) return Step::stop(0, WalkEnd::virtual_thread);
    // The return barrier.
    if (is_thawing && frame.pc.is_return_address() && !info->follows_call) {
      if (FrozenFrames(java_, layout_->continuations, layout_->references).walk(entry_, add)) return leave();
      return Step::stop(0, count == sites.size() ? WalkEnd::truncated : WalkEnd::virtual_thread);
    }

    // While frames are copied between the stack and the heap, they may be in both or in neither. That time is shown
    // right under the continuation's entry.
    const Address do_yield = Reads(java_.memory).word(layout_->continuations.yield_code);
    const bool is_yielding = java_.code.range_of(do_yield).contains(pc);
    if (!is_thawing && !(is_first && (is_freezing_ || is_yielding))) return std::nullopt;
    if (is_yielding) info = java_.sites.describe(frame.pc);
    return info && !add(info->site) ? Step::stop(0, WalkEnd::truncated) : leave();
  }

 private:
  // Steps over enterSpecial, whose frame begins with the entry.
  Step leave() {
    Reads in(java_.memory);
    const Address entry = std::exchange(entry_, in.word(entry_ + ContinuationLayout::kParentEntry));
    const Address code = java_.layout.blob.code.in_blob(in, enter_special_.start);
    const std::optional<CodeInfo> info = java_.sites.describe(CodeAddress::interrupted_at(code));
    if (!info) return Step::stop(0, WalkEnd::virtual_thread);
    return Step::to(info->site, unwind::caller_of_frame_ending_at(java_.memory, entry + info->frame_size()),
                    WalkEnd::bad_read);
  }

  const JavaContext<M>& java_;
  const ThreadLayout* layout_ = nullptr;
  Address entry_ = 0;  // of the continuation whose frames are being walked
  AddressRange enter_special_;
  bool is_freezing_ = false;
};

}  // namespace hotseam::hotspot
