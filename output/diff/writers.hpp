// The forms of a comparison.
#pragma once

#include <string>

#include "output/diff/wording.hpp"

namespace hotseam::output::diff {

// A ranking has at most `rows` rows, and says how many more there are.
std::string write_text(const Comparison& comparison, size_t rows);
std::string write_markdown(const Comparison& comparison, size_t rows);

// Every row of every table.
std::string write_json(const Comparison& comparison);

// These need the graph.

// "root;caller;leaf COUNT_A COUNT_B". B's counts are its own, and A's are multiplied by column_factor.
std::string write_columns(const Comparison& comparison);
double column_factor(const Comparison& comparison);

// The options' `tree` or `callers`, which fails if no function matches.
Result<std::string> write_tree(const Comparison& comparison);

// One HTML file that needs nothing else.
std::string write_page(const Comparison& comparison, const ViewOptions& options);

// A frame is as wide as its two values together, so that what is gone shows as well as what is new.
std::string write_svg(const Comparison& comparison, const ViewOptions& options);

}  // namespace hotseam::output::diff
