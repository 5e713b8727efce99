#include "hotspot/jit/inlining.hpp"

#include <algorithm>

namespace hotseam::hotspot {
namespace {

double calls_per_entry(const DirectCall& call) {
  return static_cast<double>(call.calls) / static_cast<double>(std::max<uint64_t>(call.entries, 1));
}

bool is_hot_site(const DirectCall& call, const InliningLimits& limits) {
  constexpr uint64_t kHotCalls = 100;
  if (call.helps_escape_analysis) return true;
  return limits.hot_ratio == 0 ? call.calls >= kHotCalls : calls_per_entry(call) >= limits.hot_ratio;
}

// C2 asks in this order, and names the first objection.
JitNote objection_of_c2(const DirectCall& call, const InliningLimits& limits) {
  const uint32_t code_bytes = call.callee_was_compiled_first ? call.callee_code_bytes : 0;
  if (call.has_counts && !is_hot_site(call, limits)) {
    if (code_bytes > limits.code_bytes / 4) {
      return {JitReason::compiled_big_for_cold_site, code_bytes, limits.code_bytes / 4};
    }
    if (call.callee_bytes > limits.bytes_at_cold_site) {
      return {JitReason::too_big_for_cold_site, call.callee_bytes, limits.bytes_at_cold_site};
    }
  }
  if (call.callee_bytes > limits.bytes_at_hot_site) {
    return {JitReason::too_big, call.callee_bytes, limits.bytes_at_hot_site};
  }
  if (code_bytes > limits.code_bytes) return {JitReason::compiled_big, code_bytes, limits.code_bytes};
  if (call.has_counts && call.callee_bytes > limits.trivial_bytes && !call.helps_escape_analysis &&
      calls_per_entry(call) < limits.rare_ratio) {
    return {JitReason::rarely_called};
  }
  if (call.depth > limits.depth) return {JitReason::too_deep, call.depth, limits.depth};
  if (call.recursions > limits.recursions) return {JitReason::recursive, call.recursions, limits.recursions};
  return {};
}

// For a call that would be inlined today: what is likeliest to have been different when the caller was compiled.
JitNote earlier_objection(const DirectCall& call, const InliningLimits& limits) {
  // C2 stops at 8,000 bytes of bytecode or 18,000 nodes, and neither is kept. On javac, code is then at least this big.
  constexpr uint32_t kFullCallerBytes = 19'000;
  constexpr uint64_t kSurelyHotCalls = 10'000;
  if (call.caller_code_bytes >= kFullCallerBytes) return {JitReason::caller_too_big, call.caller_code_bytes};
  if (call.callee_code_bytes > limits.code_bytes) {
    return {JitReason::compiled_big, call.callee_code_bytes, limits.code_bytes};
  }
  if (call.callee_bytes <= limits.bytes_at_cold_site) return {};
  const bool has_lost_its_code = call.callee_code_bytes == 0 && !call.callee_was_compiled_first;
  if (has_lost_its_code && call.calls >= kSurelyHotCalls) return {JitReason::compiled_big_before, 0, limits.code_bytes};
  return {JitReason::too_big_for_cold_site, call.callee_bytes, limits.bytes_at_cold_site};
}

}  // namespace

JitNote why_not_inlined(const DirectCall& call, const InliningLimits& limits) {
  if (call.callee_bytes == 0) return {JitReason::native};
  // These come first, since nothing else that the user changes would help.
  if (call.is_forbidden_by_command) return {JitReason::forbidden_by_command};
  if (call.is_forbidden_by_annotation) return {JitReason::forbidden_by_annotation};
  if (call.is_in_c1) {
    if (call.callee_bytes <= limits.bytes_in_c1) return {};
    return {JitReason::too_big_for_c1, call.callee_bytes, limits.bytes_in_c1};
  }
  const JitNote objection = objection_of_c2(call, limits);
  return objection.reason != JitReason::unknown ? objection : earlier_objection(call, limits);
}

}  // namespace hotseam::hotspot
