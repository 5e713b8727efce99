// The words of findings.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/findings/findings.hpp"

namespace hotseam::output {

struct WordedFinding {
  std::string_view kind;  // function, gc, jit, storm, lock, span, deadlock, call or uncompiled
  double share = 0;
  std::string sentence;
  std::optional<deopt::Place> place;  // the line to look at
  std::string span;                   // the name of the slow ones
};

std::vector<WordedFinding> word_findings(const findings::Findings& found);

// What was left out as idle, or empty. It begins a sentence, which the caller ends.
std::string describe_idle(const Measure& measure, uint64_t idle, uint64_t working);

}  // namespace hotseam::output
