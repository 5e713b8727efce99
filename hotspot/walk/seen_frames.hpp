// Steps over frames that an earlier walk has been through. A handler runs with cold caches, so its time goes into
// misses, one after another. Here a frame is one small entry, in a table that is laid out like the stack: the entries
// of a stack lie together, and can be fetched before they are needed.
#pragma once

#include "hotspot/frames/java_context.hpp"
#include "unwind/arch.hpp"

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
  SeenFrames(const JavaContext<M>& java, SeenFrameCache& cache) : memory_(java.memory), java_(java), cache_(cache) {
    const VmLayout::Started* started = java.layout.if_started();
    const Address counter = started != nullptr ? started->safepoint_count : 0;
    if (const std::optional<uint64_t> count = counter != 0 ? unwind::read_word(java.memory, counter) : std::nullopt)
      era_ = *count + 1;
  }

  struct Passed {
    size_t count = 0;
    Address last_java_sp = 0;  // 0 if all were native
  };

  // Moves `frame` on for as long as it is known, and is_special(pc) is false. It is one function with few variables, so
  // that the processor works on several frames at once.
  template <class Predicate>
  [[gnu::noinline, gnu::flatten]] Passed pass(Frame& frame, std::span<Id> sites, Predicate is_special) const {
    const AddressRange code = java_.code.range();
    const AddressRange interpreter = java_.code.interpreter();
    Place at{frame.pc.value(), frame.sp, frame.fp};
    Passed passed;
    for (; passed.count < sites.size() && !is_special(at.pc); ++passed.count) {
      const Address sp = at.sp;
      const bool is_java = code.contains(at.pc);
      __builtin_prefetch(&at_place(sp) + kEntriesAhead);
      const Id site = !is_java                      ? step_native(at)
                      : interpreter.contains(at.pc) ? step_interpreted(at)
                                                    : step_compiled(at, code);
      if (site == 0) break;
      sites[passed.count] = site;
      if (is_java) passed.last_java_sp = sp;
    }
    if (passed.count != 0) frame = unwind::calling_frame(at.pc, at.sp, at.fp);
    return passed;
  }

  // Before the innermost frame is looked at, which takes long enough for these to arrive.
  [[gnu::always_inline]] void fetch_ahead(Address sp) const {
    constexpr size_t kEntriesInLine = 4;
    for (size_t i = 0; i < 2 * kEntriesAhead; i += kEntriesInLine) __builtin_prefetch(&at_place(sp) + i);
  }

  // The site of a frame that is stepped over in some other way, or 0.
  Id site_of(const Frame& frame) {
    return static_cast<uint32_t>(find(frame.sp, ~frame.pc.value(), [](uint32_t) { return 0; }));
  }

  // Its code must never go away.
  void note_site(const Frame& frame, Id site) { put(frame, ~frame.pc.value(), 0, site, 0); }

  // Its module must never be unloaded.
  void note_native(const Frame& frame, Id site, unwind::UnwindRule rule) {
    using Kind = unwind::UnwindRule::Kind;
    if (rule.kind != Kind::from_sp && rule.kind != Kind::from_fp) return;
    if (const std::optional<unwind::ShortRule> how = unwind::ShortRule::of(rule))
      put(frame, frame.pc.value(), 0, site, std::bit_cast<uint32_t>(*how));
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
    Address bcp = 0;
    const uint64_t identity = identity_of_interpreted({frame.pc.value(), frame.sp, frame.fp}, bcp);
    if (identity != 0) put(frame, bcp, identity, site, 0);
  }

 private:
  using Entry = SeenFrameCache::Entry;

  struct Place {
    Address pc, sp, fp;
  };

  static constexpr size_t kEntriesAhead = 16;
  static constexpr int kFrameWordsBits = 11;

  static std::atomic_ref<uint64_t> word(uint64_t& place) { return std::atomic_ref<uint64_t>(place); }

  static uint64_t check_of(uint64_t key, uint64_t value, uint64_t identity) {
    return mix(mix(mix(0, key), value), identity) << 16 | static_cast<uint16_t>(key);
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
  uint64_t find(Address sp, uint64_t key, Identity identity_of) const {
    Entry entry{};
    const auto holds = [&](Entry& place) {
      entry = {word(place.check).load(std::memory_order_relaxed), word(place.value).load(std::memory_order_relaxed)};
      return static_cast<uint16_t>(entry.check ^ key) == 0 && entry.value != 0 &&
             entry.check == check_of(key, entry.value, identity_of(entry.value >> 32));
    };
    Entry& place = at_place(sp);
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
  uint64_t identity_of_nmethod(Address blob) const {
    const VmLayout& layout = java_.layout;
    uint8_t is_used = 0;
    uint32_t compile_id = 0;
    uint32_t size = 0;
    const bool is_there = memory_.read(blob + layout.code_cache.block_used, is_used) && is_used == 1 &&
                          memory_.read(blob + layout.nmethod.compile_id, compile_id) &&
                          memory_.read(blob + layout.blob.size, size);
    return is_there ? uint64_t{size} << 32 | compile_id : 0;
  }

  // A method that is on a stack is freed only after another safepoint. Until then its address is enough to know it by.
  // 0 if that cannot be told.
  uint64_t identity_of_interpreted(const Place& at, Address& bcp) const {
    Address method = 0;
    const bool is_there = era_ != 0 && at.fp > at.sp && at.fp % kWord == 0 &&
                          memory_.read(at.fp + slots::kMethod, method) &&
                          memory_.read(at.fp + java_.layout.interpreter.bcp_slot, bcp);
    return is_there ? mix(mix(mix(0, method), at.pc), era_) : 0;
  }

  bool read_pc(Address place, Address& pc) const {
    if (!memory_.read(place, pc)) return false;
    pc = unwind::without_signature(pc);
    return true;
  }

  // Each gives the frame's site and moves `at` to its caller, or gives 0.
  Id step_native(Place& at) const {
    const uint64_t value = find(at.sp, at.pc, [](uint32_t) { return 0; });
    if (value == 0) return 0;
    const auto how = std::bit_cast<unwind::ShortRule>(static_cast<uint32_t>(value >> 32));
    const Address end = how.end(at.sp, at.fp);
    Address pc = 0;
    Address fp = at.fp;
    if (end <= at.sp || !read_pc(end - how.return_distance(), pc)) return 0;
    if (how.fp_distance() != 0 && !memory_.read(end - how.fp_distance(), fp)) return 0;
    at = {pc, end, fp};
    return static_cast<uint32_t>(value);
  }

  Id step_compiled(Place& at, AddressRange code) const {
    const uint64_t value =
        find(at.sp, at.pc, [&](uint32_t how) { return identity_of_nmethod(at.pc - (how >> kFrameWordsBits)); });
    if (value == 0) return 0;
    const Address end = at.sp + (value >> 32) % (1 << kFrameWordsBits) * kWord;
    Address pc = 0;
    Address fp = 0;
    if (!read_pc(end - kWord, pc) || !memory_.read(end - 2 * kWord, fp) || !code.contains(pc)) return 0;
    at = {pc, end, fp};
    return static_cast<uint32_t>(value);
  }

  Id step_interpreted(Place& at) const {
    Address bcp = 0;
    const uint64_t identity = identity_of_interpreted(at, bcp);
    const uint64_t value = identity != 0 ? find(at.sp, bcp, [&](uint32_t) { return identity; }) : 0;
    Address pc = 0;
    Address sp = 0;
    Address fp = 0;
    if (value == 0 || !memory_.read(at.fp + slots::kCallerSp, sp)) return 0;
    sp = java_.layout.interpreter.caller_sp(at.fp, sp);
    if (sp == 0 || !read_pc(at.fp + kWord, pc) || !memory_.read(at.fp, fp)) return 0;
    at = {pc, sp, fp};
    return static_cast<uint32_t>(value);
  }

  const M& memory_;
  const JavaContext<M>& java_;
  SeenFrameCache& cache_;
  uint64_t era_ = 0;  // changes with each safepoint; 0 if the JVM does not count them
};

}  // namespace hotseam::hotspot
