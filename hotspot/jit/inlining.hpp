// Works out why the JIT did not inline a call, by the rules that it goes by. docs/jit.md has them in words.
#pragma once

#include "base/jit_note.hpp"

namespace hotseam::hotspot {

// From the JVM's flags.
struct InliningLimits {
  uint32_t bytes_at_hot_site = 0;
  uint32_t bytes_at_cold_site = 0;
  uint32_t bytes_in_c1 = 0;
  uint32_t trivial_bytes = 0;
  uint32_t code_bytes = 0;
  uint32_t depth = 0;
  uint32_t recursions = 0;
  // Of calls for each entry of the caller. Both are 0 up to JDK 17, where a site is hot from 100 calls on.
  double hot_ratio = 0;
  double rare_ratio = 0;
};

// A call that has one callee. The counts and the callee's code are as they are now, and may have changed.
struct DirectCall {
  bool is_in_c1 = false;
  uint32_t caller_code_bytes = 0;
  uint32_t depth = 0;       // how many methods are inlined around it
  uint32_t recursions = 0;  // how many of its scopes are the callee's
  bool has_counts = false;
  uint64_t calls = 0;
  uint64_t entries = 0;  // of the method that has it

  uint32_t callee_bytes = 0;       // 0 for a native method
  uint32_t callee_code_bytes = 0;  // 0 unless it has C2's code
  bool callee_was_compiled_first = false;
  bool helps_escape_analysis = false;  // a constructor, or a method that gives a box or an iterator
  bool is_forbidden_by_command = false;
  bool is_forbidden_by_annotation = false;
};

JitNote why_not_inlined(const DirectCall& call, const InliningLimits& limits);

}  // namespace hotseam::hotspot
