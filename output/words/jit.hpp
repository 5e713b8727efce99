// The words for the JIT's choices.
#pragma once

#include <string>
#include <string_view>

#include "analysis/jit/analysis.hpp"

namespace hotseam::output {

struct JitWords {
  std::string_view id;      // for JSON; several reasons may share one
  std::string_view phrase;  // the first {} takes the size, and the second the limit
  std::string_view flag;    // that sets the limit, if one does
  std::string_view advice;
};
const JitWords& words_of(JitReason reason);

// "too big: 400 bytes of bytecode, over FreqInlineSize=325"
std::string describe_note(const JitNote& note);

// "Square 50%, Circle 30% and 2 more", or empty.
std::string describe_receivers(const jit::Call& call, size_t most);

// "interpreted", "in C1's code" or both.
std::string_view describe_tiers(const jit::SlowMethod& method);

constexpr std::string_view kAboutCalls =
    "A call's samples are those in the callee's own code and on the way there. Its overhead is the part on the way: "
    "in a dispatch stub, an adapter or the callee's entry. The reasons are inferred from the code and the JVM's flags.";

}  // namespace hotseam::output
