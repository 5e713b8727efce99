// The frames of a mounted continuation that are still in the heap. They lie in a chain of stack chunks as they did on
// the stack, except that an interpreted frame's pointers are counted in words from its own place.
#pragma once

#include "hotspot/heap/references.hpp"
#include "hotspot/layout/continuation_layout.hpp"
#include "hotspot/walk/compiled_step.hpp"

namespace hotseam::hotspot {

template <Memory M>
class FrozenFrames {
 public:
  FrozenFrames(const JavaContext<M>& java, const ContinuationLayout& layout, const ReferenceLayout& references)
      : java_(java), in_(java.memory), layout_(layout), references_(in_, references) {}

  // Calls add(site) from the innermost frame, until that gives false. False if the frames are not all there.
  template <class Add>
  bool walk(Address entry, Add add) {
    constexpr int kMostChunks = 1 << 14;
    const Address continuation = references_.current(in_.word(entry + ContinuationLayout::kEntryObject));
    Address chunk = references_.in_field(continuation + layout_.newest_chunk);
    for (int i = 0; chunk != 0 && i < kMostChunks; ++i, chunk = references_.in_field(chunk + layout_.chunk_parent)) {
      if (!walk_chunk(chunk, add)) return false;
    }
    // Memory that a collector has cleared would read as the end of the chain.
    return chunk == 0 && in_.ok() && is_outermost(last_method_);
  }

 private:
  template <class Add>
  bool walk_chunk(Address chunk, Add& add) {
    const Address start = chunk + layout_.chunk_frames;
    const Address size = in_.u32(chunk + layout_.chunk_size);
    const Address bottom = layout_.chunk_bottom != kAbsent ? in_.u32(chunk + layout_.chunk_bottom)
                                                           : size - in_.u32(chunk + layout_.chunk_arguments);
    const Address end = start + bottom * kWord;
    if (!in_.ok() || bottom > size) return false;
    // A callee that is interpreted has lowered its caller's sp, for its locals.
    for (Address sp = start + in_.u32(chunk + layout_.chunk_sp) * kWord, own_sp = sp; sp < end;) {
      const Address pc = unwind::without_signature(in_.word(sp - kWord));
      const Address sp_before = sp;
      Id site = 0;
      if (java_.code.interpreter().contains(pc)) {
        const Address fp = relative(sp - slots::kFrameEnd, 0);
        site = interpreted_site(fp);
        own_sp = relative(fp, slots::kCallerSp);
        sp = relative(fp, java_.layout.interpreter.locals_slot()) + kWord >= end ? end : fp + slots::kFrameEnd;
      } else if (const std::optional<CodeInfo> info = java_.sites.describe(CodeAddress::returning_to(pc))) {
        site = site_of_compiled(java_, own_sp, *info);
        last_method_ = info->is_nmethod ? info->blob + java_.layout.nmethod.method : 0;
        sp = own_sp += info->frame_size();
        if (sp + slots::kFrameEnd >= end) sp = std::max(sp, end);
      }
      if (site == 0 || !in_.ok() || sp <= sp_before || !add(site)) return false;
    }
    return true;
  }

  Address relative(Address base, int32_t slot) { return base + in_.word(base + slot) * kWord; }

  Id interpreted_site(Address fp) {
    last_method_ = fp + slots::kMethod;
    const MethodView method(java_.memory, java_.layout, in_.word(last_method_));
    if (!method.valid()) return 0;
    if (method.is_native()) return java_.sites.interpreted_site(method, -1);
    const Address bcp = in_.word(fp + java_.layout.interpreter.bcp_slot);
    const AddressRange bytecodes = method.bytecodes();
    return bytecodes.contains(bcp) ? java_.sites.interpreted_site(method, static_cast<int32_t>(bcp - bytecodes.start))
                                   : 0;
  }

  bool is_outermost(Address method_place) { return in_.word(method_place) == layout_.outermost_method; }

  const JavaContext<M>& java_;
  Reads<M> in_;
  const ContinuationLayout& layout_;
  References<M> references_;
  Address last_method_ = 0;  // where the Method of the last frame is kept
};

}  // namespace hotseam::hotspot
