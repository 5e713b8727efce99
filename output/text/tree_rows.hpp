// Fits a tree into so many lines of text.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/stack_tree.hpp"
#include "options/options.hpp"
#include "profile/view.hpp"

namespace hotseam::output {

struct TextTree {
  const View& view;
  const StackTree& nodes;       // of the view's frames
  std::vector<double> weights;  // by node; none has more than its parent
  std::function<std::string(uint32_t node)> figures;
  bool starts_at_callee = false;  // then the first level says what was running or what called, and is never folded
};

// The heaviest branches, the heaviest first. A frame from which nothing that is shown branches off may be folded into
// the next one, which then has "[+N]" before its name.
std::string write_tree_rows(const TextTree& tree, size_t rows, const ViewOptions& options);

// How many lines the options give a tree, once `taken` are used for other things.
size_t rows_for_tree(const ViewOptions& options, size_t taken);

constexpr std::string_view kTreeKey = "[+N] folds N frames; small calls are left out. --rows N shows more.\n";

}  // namespace hotseam::output
