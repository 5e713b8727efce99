#include "hotspot/jit/jit_layout.hpp"

#include <sys/stat.h>

#include "base/file.hpp"
#include "hotspot/layout/vm_flags.hpp"
#include "hotspot/layout/vm_lookup.hpp"

namespace hotseam::hotspot {
namespace {

// Of a whole number, the low half will do, whichever type this JDK gives it.
template <class T = uint32_t>
T value_of_flag(const VmLayout& layout, std::string_view name) {
  const Address value = address_of_flag(layout, name);
  return value != 0 ? *reinterpret_cast<const T*>(value) : 0;
}

InliningLimits inlining_limits(const VmLayout& vm) {
  const bool goes_by_ratio = address_of_flag(vm, "MinInlineFrequencyRatio") != 0;
  const bool c1_has_own = address_of_flag(vm, "C1MaxInlineSize") != 0;
  return {.bytes_at_hot_site = value_of_flag(vm, "FreqInlineSize"),
          .bytes_at_cold_site = value_of_flag(vm, "MaxInlineSize"),
          .bytes_in_c1 = value_of_flag(vm, c1_has_own ? "C1MaxInlineSize" : "MaxInlineSize"),
          .trivial_bytes = value_of_flag(vm, "MaxTrivialSize"),
          .code_bytes = value_of_flag(vm, "InlineSmallCode"),
          .depth = value_of_flag(vm, "MaxInlineLevel"),
          .recursions = value_of_flag(vm, "MaxRecursiveInlineLevel"),
          .hot_ratio = goes_by_ratio ? value_of_flag<double>(vm, "InlineFrequencyRatio") : 0,
          .rare_ratio = value_of_flag<double>(vm, "MinInlineFrequencyRatio")};
}

// JDK 21 has moved these bits to a word that it does not describe, and JDK 8 has the first in a bit field.
void add_method_bits(VmLookup& vm, JitLayout& jit) {
  const Offset intrinsic = vm.offset({"Method::_intrinsic_id"});
  if (vm.optional(VmLookup::Kind::constant, {"ConstMethodFlags::_misc_has_linenumber_table"})) {
    const Offset status = intrinsic - 4;
    jit.dont_inline = {status, 1 << 12};
    jit.is_queued = {status, 1 << 7};
    jit.is_not_compilable = {status, 1 << 8};
    jit.is_not_osr_compilable = {status, 1 << 10};
    return;
  }
  const std::optional<int64_t> dont_inline = vm.optional(VmLookup::Kind::constant, {"Method::_dont_inline"});
  jit.dont_inline = dont_inline ? JitLayout::Bits{vm.offset({"Method::_flags"}), static_cast<uint32_t>(*dont_inline)}
                                : JitLayout::Bits{intrinsic + 1, 1 << 5};
  const Offset access = vm.offset({"Method::_access_flags"});
  jit.is_queued = {access, 1 << 24};
  jit.is_not_compilable = {access, 1 << 25};
  jit.is_not_osr_compilable = {access, 1 << 27};
}

void add_flags(const VmLayout& vm, JitLayout& jit) {
  constexpr uint32_t kHugeMethodLimit = 8000;
  jit.limits = inlining_limits(vm);
  jit.huge_bytes = flag_is_on(vm, "DontCompileHugeMethods") ? kHugeMethodLimit : 0;
  jit.bytes_kept_free = value_of_flag(vm, "CodeCacheMinimumFreeSpace");
  const bool is_tiered = flag_is_on(vm, "TieredCompilation");
  const uint32_t top_tier = is_tiered ? value_of_flag(vm, "TieredStopAtLevel") : 4;
  // -Xint turns both off, and a full code cache only the first.
  const bool compiles = flag_is_on(vm, "UseCompiler") || flag_is_on(vm, "UseOnStackReplacement");
  jit.has_c1 = compiles && top_tier > 0;
  jit.has_c2 = compiles && top_tier > 3 && !text_flag(vm, "CompilationMode").starts_with("quick");
}

}  // namespace

Result<JitLayout> read_jit_layout(const VmStructs& structs, const VmLayout& layout) {
  Result<ValueLayout> values = read_value_layout(structs, layout);
  if (!values) return values.error();
  Result<DeoptLayout> deopt = read_deopt_layout(structs);
  if (!deopt) return deopt.error();
  VmLookup vm(structs);
  JitLayout jit{.values = *values,
                .deopt = std::move(*deopt),
                .code = vm.offset({"Method::_code"}),
                .profile = vm.offset({"Method::_method_data"}),
                .counters = vm.offset({"Method::_method_counters"}),
                // JDK 27 describes no more of a MethodData than this. The type ends in the first of its entries.
                .profile_size = vm.offset({"MethodData::_method"}) + Offset{kWord},
                .profile_entries = vm.size({"MethodData"}) - Offset{kWord},
                .stubs = vm.offset({"nmethod::_stub_offset"}),
                .committed_end = vm.offset({"CodeHeap::_memory"}) + vm.offset({"VirtualSpace::_high"}),
                .use_compiler = address_of_flag(layout, "UseCompiler"),
                .libjvm = LoadedLibrary::at(reinterpret_cast<const void*>(layout.call_stub_return))};
  add_method_bits(vm, jit);
  add_flags(layout, jit);
  // It is not described, but lies between these two.
  if (vm.optional(VmLookup::Kind::offset, {"nmethod::_immutable_data_size"}) == jit.stubs - 8) {
    jit.uncounted_bytes = jit.stubs - 4;
  }
  if (jit.limits.hot_ratio != 0) jit.counter_masks = vm.offset({"MethodCounters::_invoke_mask"});
  jit.commands.add(text_flag(layout, "CompileCommand"));
  // The JVM has read a pipe already, and reading it again could wait for ever.
  const std::string file = text_flag(layout, "CompileCommandFile");
  if (struct stat status{}; stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
    if (const Result<std::string> lines = read_file(file)) jit.commands.add(*lines);
  }
  return vm.if_complete(std::move(jit));
}

}  // namespace hotseam::hotspot
