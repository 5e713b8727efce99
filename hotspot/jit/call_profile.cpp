#include "hotspot/jit/call_profile.hpp"

namespace hotseam::hotspot {
namespace {

// An entry has a header and a count. That of a virtual call goes on with pairs of a class and its count, after one more
// cell in some JDKs.
uint64_t calls_in_entry(const JitView& view, JitView::Reader& in, Address entry, bool has_receivers) {
  constexpr int kRows = 2;
  // Most counts are below it, and trying one as an address costs a signal.
  constexpr Address kLargestCount = 1 << 22;
  const Address object_class = in.word(view.jit.values.classes.object_class);
  const auto is_class = [&](Address cell) {
    const Address value = in.word(cell);
    return value > kLargestCount &&
           unwind::read_word(view.memory, value + view.jit.values.heap.first_super) == object_class;
  };
  uint64_t calls = std::max(in.i32(entry + kWord), 0);
  Address row = entry + 2 * kWord;
  if (has_receivers && !is_class(row)) row += kWord;
  for (int i = 0; has_receivers && i < kRows && is_class(row); ++i, row += 2 * kWord) calls += in.u32(row + kWord);
  return calls;
}

// No JDK describes this counter. It lies a fixed way before two masks, which the method's counters have too.
std::optional<uint64_t> entries_in_profile(JitView::Reader& in, const JitLayout& jit, Address method, Address profile) {
  constexpr Offset kBeforeMasks = 20;
  if (jit.counter_masks == kAbsent) return 0;
  const uint64_t masks = in.word(in.word(method + jit.counters) + jit.counter_masks);
  for (Offset at = jit.profile_size + kBeforeMasks; at < jit.profile_entries; at += 4) {
    if (in.word(profile + at) == masks) return in.u32(profile + at - kBeforeMasks) >> 1;
  }
  return std::nullopt;
}

}  // namespace

std::optional<CallCounts> read_call_counts(const JitView& view, Address method, uint32_t bci) {
  constexpr uint32_t kLargestProfile = 1 << 20;
  enum Tag : uint8_t { kCounter = 2, kVirtualCall = 5, kCallWithTypes = 10, kVirtualCallWithTypes = 11 };
  JitView::Reader in(view.memory);
  const Address profile = in.word(method + view.jit.profile);
  const Address end = profile + std::min(in.u32(profile + view.jit.profile_size), kLargestProfile);
  // The entries' sizes differ by kind and by JDK. A search needs none of them, and a count seldom looks like a header.
  for (Address entry = profile + view.jit.profile_entries; entry < end && in.ok(); entry += kWord) {
    const uint32_t header = in.u32(entry);
    const uint8_t tag = header & 0xff;
    const bool has_receivers = tag == kVirtualCall || tag == kVirtualCallWithTypes;
    if (header >> 16 != bci || (!has_receivers && tag != kCounter && tag != kCallWithTypes)) continue;
    const uint64_t calls = calls_in_entry(view, in, entry, has_receivers);
    const std::optional<uint64_t> entries = entries_in_profile(in, view.jit, method, profile);
    return entries && in.ok() ? std::optional(CallCounts{calls, *entries}) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace hotseam::hotspot
