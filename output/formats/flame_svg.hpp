// Draws any tree as a static flame graph: one SVG document with no script. All text must be printable.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/stack_tree.hpp"
#include "options/options.hpp"
#include "output/words/overview.hpp"

namespace hotseam::output {

struct SvgBox {
  std::vector<std::string> labels;  // ever shorter, as label_forms gives them; the first that fits is drawn
  std::string tooltip;              // it may have several lines
  uint32_t colour = 0;              // 0xRRGGBB
};

struct SvgKey {
  uint32_t colour = 0;
  std::string text;
};

struct SvgGraph {
  const StackTree& nodes;        // siblings are drawn in order of their keys
  std::vector<uint64_t> totals;  // by node: its width, which is at least the sum of its children's
  // Called only for the nodes that are drawn, the root among them.
  std::function<SvgBox(uint32_t node)> box;
  // "12 samples", for the hatched box that stands for the children that are too narrow to draw.
  std::function<std::string(uint64_t total)> describe;
  std::vector<SvgKey> legend;
};

// The view's `reverse` and `inverted` say which edge the root is at.
std::string draw_svg(const SvgGraph& graph, const Overview& overview, const ViewOptions& options);

}  // namespace hotseam::output
