// The calls that the JIT left in hot code, and the hot methods that it left uncompiled. docs/jit.md defines the terms.
#pragma once

#include "analysis/deopt/analysis.hpp"
#include "profile/profile.hpp"

namespace hotseam::jit {

using deopt::Place;

// One bytecode's calls that were left for one reason, in all the compilations that have it.
struct Call {
  // These three are of the compilation with the most samples. The scopes run from the call to the compiled method.
  std::vector<Place> scopes;
  uint32_t compile_id = 0;  // 0 without the option asm
  JitNote note;

  Function callee;        // as the bytecode names it, if it has no one callee
  uint64_t samples = 0;   // in the callee's own frame, or on the way there
  uint64_t overhead = 0;  // those on the way: in a dispatch stub, an adapter or the callee's entry
  // The largest first. If few samples were in the dispatch stub, these are the callees' classes by their samples.
  std::vector<std::pair<std::string, uint64_t>> receivers;
  bool has_true_receivers = false;
  std::vector<Function> targets;  // the methods that it was seen to enter

  // The innermost scope that is in somebody's source.
  const Place& at() const;
};

struct SlowMethod {
  Place place;  // at its costliest line
  JitNote note;
  uint64_t interpreted = 0;
  uint64_t in_c1 = 0;
  uint64_t lasted_ns = 0;  // from the first of those to the last

  uint64_t samples() const { return interpreted + in_c1; }
};

struct Analysis {
  bool is_known = false;  // false for an older recording and for another tool's
  Event event = Event::cpu;
  uint64_t whole = 0;
  size_t call_count = 0;
  std::vector<Call> calls;  // these two by their samples
  std::vector<SlowMethod> methods;
};

// `calls` has only the `most_calls` with the most samples.
Analysis analyze(const Profile& profile, size_t most_calls = SIZE_MAX);

}  // namespace hotseam::jit
