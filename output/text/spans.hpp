// The report's sections on spans and deadlocks. Each is empty if there are none.
#pragma once

#include "analysis/spans/deadlocks.hpp"
#include "analysis/spans/explanation.hpp"
#include "output/words/json.hpp"

namespace hotseam::output {

std::string write_spans(const std::vector<spans::Explanation>& all, size_t rows);
std::string write_deadlocks(const std::vector<spans::Deadlock>& all);

Json spans_json(const std::vector<spans::Explanation>& all);
Json deadlocks_json(const std::vector<spans::Deadlock>& all);

}  // namespace hotseam::output
