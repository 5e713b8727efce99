// The sections of a report about the JIT's choices.
#pragma once

#include "analysis/jit/analysis.hpp"
#include "output/words/json.hpp"

namespace hotseam::output {

std::string write_jit(const jit::Analysis& all, size_t rows);

Json jit_json(const jit::Analysis& all);

}  // namespace hotseam::output
