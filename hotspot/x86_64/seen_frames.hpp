// Steps over frames that an earlier walk has been through. A handler runs with cold caches, so its time goes into
// misses, one after another. Here a frame is one small entry, in a table that is laid out like the stack: the entries
// of a stack lie together, and can be fetched before they are needed.
#pragma once

#include "hotspot/x86_64/java_context.hpp"
#include "unwind/x86_64/unwind_rule.hpp"

namespace hotseam::hotspot {

// Zeroed memory is an empty one.
struct SeenFrameCache {
  // Threads write these with no order among them. One that is torn, or is another frame's, fails its check.
  struct Entry {
    uint64_t check;  // the key's low 16 bits, under a hash of the key, the value and what keeps them true
    uint64_t value;  // the site, and above it 32 bits that say how to step
  };
  std::array<Entry, 32768> by_place;
  std::array<Entry, 16384> by_key;  // for a frame that is new in its place
};

// All frames here are at a return address. One serves one walk.
template <Memory M>
class SeenFrames {
 public:
  SeenFrames(const JavaContext<M>& java, SeenFrameCache& cache) : java_(java), cache_(cache) {
    const VmLayout::Started* started = java.layout.if_started();
    const Address counter = started != nullptr ? started->safepoint_count : 0;
    if (const std::optional<uint64_t> count = counter != 0 ? unwind::read_word(java.memory, counter) : std::nullopt)
      era_ = *count + 1;
  }

  // Gives the frame's site and moves `frame` to its caller, or gives 0.
  [[gnu::always_inline]] Id step(Frame& frame) {
    const Address pc = frame.pc.value();
    for (const Address ahead : {kFetchedAhead, 2 * kFetchedAhead}) __builtin_prefetch(&at_place(frame.sp + ahead));
    if (!java_.code.range().contains(pc)) return step_native(frame);
    return java_.code.interpreter().contains(pc) ? step_interpreted(frame) : step_compiled(frame);
  }

  // The site of a frame that is stepped over in some other way, or 0.
  Id site_of(const Frame& frame) {
    return static_cast<uint32_t>(find(frame, ~frame.pc.value(), [](uint32_t) { return 0; }));
  }

  // Its code must never go away.
  void note_site(const Frame& frame, Id site) { put(frame, ~frame.pc.value(), 0, site, 0); }

  // Its module must never be unloaded.
  void note_native(const Frame& frame, Id site, unwind::UnwindRule rule) {
    using Kind = unwind::UnwindRule::Kind;
    const NativeHow how{static_cast<uint16_t>(rule.end_offset), static_cast<uint8_t>(-rule.saved_fp_offset),
                        rule.kind == Kind::from_fp};
    const bool fits = how.end_offset == rule.end_offset && -how.saved_fp_distance == rule.saved_fp_offset;
    if (fits && (rule.kind == Kind::from_sp || rule.kind == Kind::from_fp))
      put(frame, frame.pc.value(), 0, site, std::bit_cast<uint32_t>(how));
  }

  void note_compiled(const Frame& frame, const CodeInfo& info) {
    const Address offset = frame.pc.value() - info.blob;
    const uint64_t identity = identity_of_nmethod(info.blob);
    if (!info.has_pc_desc || info.is_deopt_handler || identity == 0) return;
    if (info.frame_words >> kFrameWordsBits != 0 || offset >> (32 - kFrameWordsBits) != 0) return;
    put(frame, frame.pc.value(), identity, info.site, offset << kFrameWordsBits | info.frame_words);
  }

  // For a frame that is calling a Java method.
  void note_interpreted(const Frame& frame, Id site) {
    Reads in(java_.memory);
    const auto [key, identity] = name_of_interpreted(in, frame);
    if (in.ok() && era_ != 0) put(frame, key, identity, site, 0);
  }

 private:
  using Entry = SeenFrameCache::Entry;

  struct NativeHow {
    uint16_t end_offset;
    uint8_t saved_fp_distance;
    bool is_from_fp;
  };

  static constexpr Address kFetchedAhead = 192;
  static constexpr int kFrameWordsBits = 11;

  static std::atomic_ref<uint64_t> word(uint64_t& place) { return std::atomic_ref<uint64_t>(place); }

  static uint64_t check_of(uint64_t key, uint64_t value, uint64_t identity) {
    return (mix(mix(mix(0, key), value), identity) << 16) | static_cast<uint16_t>(key);
  }

  // Stacks lie a round number of bytes apart, so each stretch of addresses is moved by an amount of its own.
  Entry& at_place(Address sp) const {
    constexpr int kStretchBits = 16;
    return cache_.by_place[(sp / sizeof(Entry) + mix(0, sp >> kStretchBits)) % cache_.by_place.size()];
  }

  Entry& at_key(uint64_t key) const { return cache_.by_key[mix(0, key) % cache_.by_key.size()]; }

  static void store(Entry& place, const Entry& entry) {
    word(place.value).store(entry.value, std::memory_order_relaxed);
    word(place.check).store(entry.check, std::memory_order_relaxed);
  }

  // The value, or 0. identity_of(how) must give what it did when that was put.
  template <class Identity>
  [[gnu::always_inline]] uint64_t find(const Frame& frame, uint64_t key, Identity identity_of) const {
    Entry entry{};
    const auto holds = [&](Entry & place) __attribute__((always_inline)) {
      entry = {word(place.check).load(std::memory_order_relaxed), word(place.value).load(std::memory_order_relaxed)};
      return static_cast<uint16_t>(entry.check ^ key) == 0 && entry.value != 0 &&
             entry.check == check_of(key, entry.value, identity_of(entry.value >> 32));
    };
    Entry& place = at_place(frame.sp);
    if (holds(place)) return entry.value;
    if (!holds(at_key(key))) return 0;
    store(place, entry);
    return entry.value;
  }

  void put(const Frame& frame, uint64_t key, uint64_t identity, Id site, uint64_t how) {
    if (site == 0 || site > UINT32_MAX || !frame.pc.is_return_address()) return;
    const uint64_t value = how << 32 | site;
    const Entry entry{check_of(key, value, identity), value};
    store(at_place(frame.sp), entry);
    store(at_key(key), entry);
  }

  // 0 if it has been freed.
  [[gnu::always_inline]] uint64_t identity_of_nmethod(Address blob) const {
    Reads in(java_.memory);
    const bool is_in_use = in.u8(blob + java_.layout.code_cache.block_used) == 1;
    const uint64_t compile_id = in.u32(blob + java_.layout.nmethod.compile_id);
    const uint64_t size = in.u32(blob + java_.layout.blob.size);
    return is_in_use && in.ok() ? size << 32 | compile_id : 0;
  }

  // A method that is on a stack is freed only after another safepoint. Until then its address is enough to know it by.
  [[gnu::always_inline]] std::pair<uint64_t, uint64_t> name_of_interpreted(Reads<M>& in, const Frame& frame) const {
    if (frame.fp <= frame.sp || frame.fp % kWord != 0) {
      in.fail();
      return {};
    }
    const Address method = in.word(frame.fp + slots::kMethod);
    const Address bcp = in.word(frame.fp + java_.layout.interpreter.bcp_slot);
    return {bcp, mix(mix(mix(0, method), frame.pc.value()), era_)};
  }

  [[gnu::always_inline]] Id step_native(Frame& frame) const {
    const uint64_t value = find(frame, frame.pc.value(), [](uint32_t) { return 0; });
    if (value == 0) return 0;
    const auto how = std::bit_cast<NativeHow>(static_cast<uint32_t>(value >> 32));
    const Address end = (how.is_from_fp ? frame.fp : frame.sp) + how.end_offset;
    if (end <= frame.sp) return 0;
    Reads in(java_.memory);
    const Address fp = how.saved_fp_distance != 0 ? in.word(end - how.saved_fp_distance) : frame.fp;
    const Address pc = in.word(end - kWord);
    if (!in.ok()) return 0;
    frame = unwind::calling_frame(pc, end, fp);
    return static_cast<uint32_t>(value);
  }

  [[gnu::always_inline]] Id step_compiled(Frame& frame) const {
    const Address pc = frame.pc.value();
    const uint64_t value = find(
        frame, pc, [&](uint32_t how) __attribute__((always_inline)) {
          return identity_of_nmethod(pc - (how >> kFrameWordsBits));
        });
    if (value == 0) return 0;
    const Address end = frame.sp + (value >> 32) % (1 << kFrameWordsBits) * kWord;
    const std::optional<Frame> caller = unwind::caller_of_frame_ending_at(java_.memory, end);
    if (!caller || !java_.code.range().contains(caller->pc.value())) return 0;
    frame = *caller;
    return static_cast<uint32_t>(value);
  }

  [[gnu::always_inline]] Id step_interpreted(Frame& frame) const {
    if (era_ == 0) return 0;
    Reads in(java_.memory);
    const std::pair name = name_of_interpreted(in, frame);
    const uint64_t value = in.ok() ? find(frame, name.first, [&](uint32_t) { return name.second; }) : 0;
    if (value == 0) return 0;
    const Address sp = in.word(frame.fp + slots::kCallerSp);
    const Frame caller = unwind::calling_frame(in.word(frame.fp + kWord), sp, in.word(frame.fp));
    if (!in.ok() || sp <= frame.fp) return 0;
    frame = caller;
    return static_cast<uint32_t>(value);
  }

  const JavaContext<M>& java_;
  SeenFrameCache& cache_;
  uint64_t era_ = 0;  // changes with each safepoint; 0 if the JVM does not count them
};

}  // namespace hotseam::hotspot
