// The debug information of a compiled method: PcDescs map a pc to a scope, and scopes chain from the innermost inlined
// method to the compiled one.
#pragma once

#include "base/stack.hpp"
#include "hotspot/layout/unsigned5.hpp"
#include "unwind/common/frame.hpp"

namespace hotseam::hotspot {

struct Scope {
  Address method = 0;
  int32_t bci = -1;
  uint32_t caller = 0;  // 0 for the outermost
  Address lists = 0;    // the rest of the record, which says where its values are
};

struct PcDescMatch {
  uint32_t scope = 0;  // 0 if there is none
  bool is_exact = false;
  Address address = 0;
};

template <Memory M>
class NmethodView {
 public:
  NmethodView(const M& memory, const VmLayout& layout, Address blob) : in_(memory), layout_(layout), blob_(blob) {}

  bool ok() const { return in_.ok(); }
  Address method() { return in_.word(blob_ + layout_.nmethod.method); }
  uint32_t compile_id() { return in_.u32(blob_ + layout_.nmethod.compile_id); }
  int32_t entry_bci() { return in_.i32(blob_ + layout_.nmethod.entry_bci); }
  bool is_osr() { return entry_bci() != -1; }
  Tier tier() { return static_cast<Tier>(std::min<uint8_t>(in_.u8(blob_ + layout_.nmethod.tier), 4)); }

  // A frame that awaits deoptimization returns here, and keeps its real return address in a slot of its own.
  bool is_deopt_handler(Address pc) {
    return pc == part(layout_.nmethod.deopt_handler) || pc == part(layout_.nmethod.method_handle_deopt_handler);
  }

  // A PcDesc describes the instructions before it, so the one wanted is the first past the instruction at work.
  PcDescMatch pc_desc_for(unwind::CodeAddress pc) {
    const VmLayout::Nmethod& nmethod = layout_.nmethod;
    if (nmethod.pc_desc_size == 0) return {};
    const Address code = part(layout_.blob.code);
    const Address table = part(nmethod.pc_descs);
    const uint64_t count = std::min<uint64_t>((part(nmethod.pc_descs_end) - table) / nmethod.pc_desc_size, 1 << 24);
    const auto pc_of = [&](uint64_t i) {
      return code + in_.i32(table + i * nmethod.pc_desc_size + nmethod.pc_desc_pc);
    };

    uint64_t first = 0;
    for (uint64_t high = count; first < high;) {
      const uint64_t middle = first + (high - first) / 2;
      for (const uint64_t next : {(first + middle) / 2, (middle + high) / 2})
        unwind::fetch_ahead(table + next * nmethod.pc_desc_size);
      if (pc_of(middle) <= pc.instruction()) {
        first = middle + 1;
      } else {
        high = middle;
      }
    }
    if (first == count) return {};
    const uint32_t scope = in_.u32(table + first * nmethod.pc_desc_size + nmethod.pc_desc_scope);
    return {scope, scope != 0 && pc_of(first) == pc.value(), table + first * nmethod.pc_desc_size};
  }

  // Calls visit(pc, scope) for each in order; the scope is 0 if it has none.
  template <class Visitor>
  void for_each_pc_desc(Visitor visit) {
    constexpr Address kMostBytes = 4 << 20;
    const VmLayout::Nmethod& nmethod = layout_.nmethod;
    const Address code = part(layout_.blob.code);
    const Address end = std::min(part(nmethod.pc_descs_end), part(nmethod.pc_descs) + kMostBytes);
    for (Address at = part(nmethod.pc_descs); nmethod.pc_desc_size != 0 && at + nmethod.pc_desc_size <= end && ok();
         at += nmethod.pc_desc_size) {
      visit(code + in_.i32(at + nmethod.pc_desc_pc), in_.u32(at + nmethod.pc_desc_scope));
    }
  }

  Scope scope_at(uint32_t offset) {
    Unsigned5Stream stream(in_, part(layout_.nmethod.scopes) + offset, layout_.excluded_bytes);
    const uint32_t caller = stream.next();
    const uint32_t metadata_number = stream.next();
    const auto bci = static_cast<int32_t>(stream.next() - 1);
    // A caller's scope is written first, which also rules out a cycle.
    if (metadata_number == 0 || caller >= offset) in_.fail();
    return {in_.word(part(layout_.nmethod.metadata) + (metadata_number - 1) * kWord), bci, caller, stream.position()};
  }

 private:
  Address part(const BlobPart& which) { return which.in_blob(in_, blob_); }

  Reads<M> in_;
  const VmLayout& layout_;
  Address blob_;
};

}  // namespace hotseam::hotspot
