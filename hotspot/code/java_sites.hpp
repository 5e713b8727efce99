// Turns a place in generated code into a site, once for each place.
#pragma once

#include <span>

#include "hotspot/code/code_cache.hpp"
#include "hotspot/code/compile_task.hpp"
#include "hotspot/code/method.hpp"
#include "hotspot/code/nmethod.hpp"
#include "hotspot/code/site_origin.hpp"
#include "unwind/arch.hpp"
#include "unwind/common/module.hpp"

namespace hotseam::hotspot {

using unwind::CodeAddress;
using unwind::Id;

struct SiteFrame {
  Id method;
  int32_t bci;
  uint32_t line;
};

// Hears of each thing at first sight, and names it. 0 means that it could not be recorded.
class Catalog : public unwind::NativeCatalog {
 public:
  virtual Id define_method(const MethodNames& names) = 0;
  virtual Id define_java_site(Tier tier, bool osr, std::span<const SiteFrame> innermost_first, SiteOrigin origin) = 0;
  virtual Id define_stub_site(TextRef blob_name, Address pc) = 0;
  // A frame that is no code, and stands for some that cannot be shown.
  virtual Id define_mark(std::string_view text) = 0;

 protected:
  ~Catalog() = default;
};

// What is known of a pc in a code blob.
struct CodeInfo {
  Id site = 0;
  Address blob = 0;
  uint32_t stamp = 0;  // tells the blob from a later one in its place
  uint32_t frame_words : 23 = 0;
  bool is_nmethod : 1 = false;
  bool is_upcall_stub : 1 = false;
  bool is_adapter : 1 = false;
  bool is_dispatch_stub : 1 = false;
  bool is_deopt_blob : 1 = false;
  bool is_deopt_handler : 1 = false;
  bool in_prologue : 1 = false;
  bool has_pc_desc : 1 = false;  // at this very pc, so the frame has its regular size
  bool follows_call : 1 = false;

  Address frame_size() const { return Address{frame_words} * kWord; }
};

struct JavaCache {
  struct Known {
    uint64_t fingerprint;
    Id id;
  };
  LossyCache<Known, 16384> methods;
  LossyCache<Known, 16384> one_frame_sites;
  LossyCache<CodeInfo, 32768> code;
  std::atomic<Id> deoptimization_mark;
};

// Room for the inlined frames of one pc. It is too large for a signal handler's stack.
using InlineBuffer = std::array<SiteFrame, 512>;

template <Memory M>
class JavaSites {
 public:
  JavaSites(const M& memory, const VmLayout& layout, const CodeCache<M>& code, JavaCache& cache, Catalog& catalog,
            InlineBuffer& buffer)
      : memory_(memory), layout_(layout), code_(code), cache_(cache), catalog_(catalog), buffer_(buffer) {}

  Id interpreted_site(const MethodView<M>& method, int32_t bci) {
    const Tier tier = method.is_native() ? Tier::native_method : Tier::interpreted;
    return one_frame_site(method.bytecodes().start + bci, method, bci, tier, false);
  }

  Id deoptimization_mark() {
    if (cache_.deoptimization_mark == 0) cache_.deoptimization_mark = catalog_.define_mark("[frame being deoptimized]");
    return cache_.deoptimization_mark;
  }

  Id compile_task_site(const CompileTask& task) {
    const MethodView method(memory_, layout_, task.method);
    // No address has these bits, so the key is not that of a bytecode.
    const uint64_t variant = (static_cast<uint64_t>(task.tier) << 1 | uint64_t{task.osr}) << 58;
    return method.valid() ? one_frame_site(task.method | variant, method, -1, task.tier, task.osr) : 0;
  }

  Id entry_site(Address blob) {
    NmethodView nmethod(memory_, layout_, blob);
    const std::optional<SiteFrame> frame =
        frame_of(MethodView(memory_, layout_, nmethod.method()), std::max(nmethod.entry_bci(), 0));
    return frame ? catalog_.define_java_site(nmethod.tier(), nmethod.is_osr(), {&*frame, 1}, {}) : 0;
  }

  // Empty if no live blob holds the pc, or its debug information makes no sense.
  std::optional<CodeInfo> describe(CodeAddress pc) {
    unwind::fetch_ahead(pc.value());
    const std::optional<CodeInfo> known = cache_.code.find(pc.key());
    if (known && code_.is_in_use(known->blob) && stamp_of(*known) == known->stamp) return known;
    const std::optional<CodeInfo> info = first_sight_of(pc);
    if (info) cache_.code.put(pc.key(), *info);
    return info;
  }

 private:
  Id one_frame_site(uint64_t key, const MethodView<M>& method, int32_t bci, Tier tier, bool osr) {
    const std::optional<JavaCache::Known> known = cache_.one_frame_sites.find(key);
    if (known && known->fingerprint == method.fingerprint()) return known->id;

    const std::optional<SiteFrame> frame = frame_of(method, bci);
    if (!frame) return 0;
    const Id site = catalog_.define_java_site(tier, osr, {&*frame, 1},
                                              {method.address(), static_cast<uint32_t>(method.fingerprint())});
    if (site != 0) cache_.one_frame_sites.put(key, {method.fingerprint(), site});
    return site;
  }

  uint32_t stamp_of(const CodeInfo& info) const {
    Reads in(memory_);
    const uint64_t identity =
        info.is_nmethod ? in.u32(info.blob + layout_.nmethod.compile_id) : in.word(info.blob + layout_.blob.name);
    return static_cast<uint32_t>(mix(identity, in.u32(info.blob + layout_.blob.size)));
  }

  [[gnu::noinline]] std::optional<CodeInfo> first_sight_of(CodeAddress pc) {
    constexpr uint32_t kLongestName = 256;
    constexpr uint32_t kLargestFrameWords = 1 << 20;
    CodeInfo info{.blob = code_.blob_at(pc.instruction())};
    if (info.blob == 0) return std::nullopt;
    Reads in(memory_);
    const TextRef name = in.c_string(in.word(info.blob + layout_.blob.name), kLongestName);
    const uint32_t frame_words = in.u32(info.blob + layout_.blob.frame_words);
    if (pc.instruction() < layout_.blob.code.in_blob(in, info.blob) || in.equals(name, "Interpreter"))
      return std::nullopt;

    info.frame_words = frame_words < kLargestFrameWords ? frame_words : 0;
    info.is_nmethod = in.equals(name, "nmethod") || in.equals(name, "native nmethod");
    info.is_upcall_stub = in.equals({name.address, std::min(name.size, 11U)}, "upcall_stub");
    info.is_adapter = in.equals(name, "I2C/C2I adapters") || in.equals(name, "MethodHandles adapters");
    info.is_dispatch_stub = in.equals(name, "vtable chunks");
    info.is_deopt_blob = in.equals(name, "DeoptimizationBlob") || in.equals(name, "UncommonTrapBlob");
    info.in_prologue = pc.instruction() < code_.frame_complete_pc(in, info.blob);
    info.follows_call = unwind::ends_with_call(in.word(pc.value() - kWord));
    info.stamp = stamp_of(info);
    if (!in.ok()) return std::nullopt;
    info.site = info.is_nmethod ? compiled_site(pc, info) : catalog_.define_stub_site(name, pc.instruction());
    return info.site != 0 ? std::optional(info) : std::nullopt;
  }

  Id compiled_site(CodeAddress pc, CodeInfo& info) {
    NmethodView nmethod(memory_, layout_, info.blob);
    cache_.methods.fetch_ahead(nmethod.method());
    const MethodView compiled(memory_, layout_, nmethod.method());
    if (!compiled.valid()) return 0;
    info.is_deopt_handler = pc.is_return_address() && nmethod.is_deopt_handler(pc.value());
    const PcDescMatch match = compiled.is_native() ? PcDescMatch{} : nmethod.pc_desc_for(pc);
    info.has_pc_desc = match.is_exact;

    // The first PcDesc may be deep in inlined code that the prologue has not come to.
    const bool has_scopes = match.scope != 0 && (!info.in_prologue || match.is_exact);
    Scope scope{compiled.address(), info.in_prologue && !compiled.is_native() && !nmethod.is_osr() ? 0 : -1};
    if (has_scopes) scope = nmethod.scope_at(match.scope);
    fetch_methods_ahead(nmethod, scope);
    size_t count = 0;
    for (;; scope = nmethod.scope_at(scope.caller)) {
      if (!nmethod.ok() || count == buffer_.size()) return 0;
      // The innermost scope's -1 is the method's entry. JDK 8 also gives it to callers, whose place is then unknown.
      const std::optional<SiteFrame> frame = frame_of(MethodView(memory_, layout_, scope.method),
                                                      has_scopes && count == 0 ? std::max(scope.bci, 0) : scope.bci);
      if (!frame) return 0;
      buffer_[count++] = *frame;
      if (scope.caller == 0) break;
    }
    const Tier tier = compiled.is_native() ? Tier::native_method : nmethod.tier();
    const bool is_osr = nmethod.is_osr();
    const SiteOrigin origin{pc.value(), nmethod.compile_id(), true, pc.is_return_address()};
    return nmethod.ok() ? catalog_.define_java_site(tier, is_osr, {buffer_.data(), count}, origin) : 0;
  }

  // It works on a copy of the view, so that a read which fails here does not fail the walk.
  void fetch_methods_ahead(NmethodView<M> nmethod, Scope scope) {
    for (; nmethod.ok(); scope = nmethod.scope_at(scope.caller)) {
      unwind::fetch_ahead(scope.method + layout_.method.const_method);
      cache_.methods.fetch_ahead(scope.method);
      if (scope.caller == 0) return;
    }
  }

  // A method on the sampled stack is alive, so this is the one safe moment to copy its names.
  std::optional<SiteFrame> frame_of(const MethodView<M>& method, int32_t bci) {
    if (!method.valid()) return std::nullopt;
    std::optional<JavaCache::Known> known = cache_.methods.find(method.address());
    if (!known || known->fingerprint != method.fingerprint()) {
      const std::optional<MethodNames> names = method.names();
      known = {method.fingerprint(), names ? catalog_.define_method(*names) : 0};
      if (known->id == 0) return std::nullopt;
      cache_.methods.put(method.address(), *known);
    }
    const std::optional<uint32_t> line = method.line_at(bci);
    return line ? std::optional(SiteFrame{known->id, method.is_native() ? -1 : bci, *line}) : std::nullopt;
  }

  const M& memory_;
  const VmLayout& layout_;
  const CodeCache<M>& code_;
  JavaCache& cache_;
  Catalog& catalog_;
  InlineBuffer& buffer_;
};

}  // namespace hotseam::hotspot
