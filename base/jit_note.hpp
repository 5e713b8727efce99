// What the agent found out about the JIT's choices at a site. The numbers are part of the file format: add, never
// renumber.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>

namespace hotseam {

enum class JitReason : uint8_t {
  // Why the call at the site was not inlined.
  unknown = 0,
  megamorphic = 1,
  method_handle = 2,
  native = 3,
  forbidden_by_command = 4,
  forbidden_by_annotation = 5,
  too_big = 6,
  too_big_for_cold_site = 7,
  too_big_for_c1 = 8,
  compiled_big = 9,
  compiled_big_for_cold_site = 10,
  compiled_big_before = 11,
  too_deep = 12,
  recursive = 13,
  rarely_called = 14,
  caller_too_big = 15,
  // Why the site's method was not running in C2's code. Of several, the lowest counts.
  huge = 16,
  excluded = 17,
  compiler_off = 18,
  not_compilable = 19,
  code_cache_full = 20,
  queued = 21,
  // The site is in a dispatch stub, which was called for an object of the class `class_name`. For a lambda, `method`
  // is what it stands for.
  receiver = 22,
  // The site is where compiled code is entered.
  entry = 23,
};
constexpr JitReason kLastJitReason = JitReason::entry;

constexpr bool is_about_call(JitReason reason) {
  return reason < JitReason::huge;
}
constexpr bool is_about_tier(JitReason reason) {
  return !is_about_call(reason) && reason < JitReason::receiver;
}

struct JitNote {
  JitReason reason = JitReason::unknown;
  uint32_t size = 0;  // what the reason measures, and the limit that was in force; 0 if it has none
  uint32_t limit = 0;
  // The class and the method as the bytecode names them, for a call that has no one callee.
  std::string class_name;
  std::string method;

  auto fields() const { return std::tie(reason, size, limit, class_name, method); }
  bool operator==(const JitNote&) const = default;
};

}  // namespace hotseam
