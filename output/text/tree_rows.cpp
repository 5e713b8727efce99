#include "output/text/tree_rows.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>

#include "output/words/label_forms.hpp"
#include "profile/folding.hpp"
#include "profile/ownership.hpp"

namespace hotseam::output {
namespace {

// Chooses the nodes that get a line. Most lines go to the branches, and the rest to frames on the way to them.
class RowChooser {
 public:
  RowChooser(const TextTree& tree, size_t rows) : tree_(tree), children_(tree.nodes.size()) {
    // So that a screen is not filled with the small change of a profile that has one large item.
    const double least = tree.weights[StackTree::kRoot] / static_cast<double>(rows * 10);
    for (uint32_t node = 1; node < tree.nodes.size(); ++node) {
      if (tree.weights[node] > 0 && (tree.weights[node] >= least || tree.nodes.size() <= rows))
        candidates_.push_back(node);
    }
    std::ranges::stable_sort(candidates_, std::greater(), [&](uint32_t node) { return tree.weights[node]; });
    const size_t for_branches = candidates_.size() <= rows ? rows : rows - rows / 4;
    size_t fitting = 0;
    for (size_t too_many = candidates_.size() + 1; fitting + 1 < too_many;) {
      const size_t tried = std::midpoint(fitting, too_many);
      (choose(tried) <= for_branches ? fitting : too_many) = tried;
    }
    unfold(rows - choose(fitting));
  }

  // Callers come before their callees.
  std::span<const uint32_t> kept() const { return kept_; }
  bool is_shown(uint32_t node) const { return is_shown_[node]; }

 private:
  struct Children {
    uint32_t count = 0;
    double weight = 0;
  };

  // Keeps so many of the heaviest nodes, and gives the number of those that need a line.
  size_t choose(size_t count) {
    kept_ = std::span(candidates_).first(count);
    const double limit = count == 0 ? 0 : tree_.weights[kept_.back()];
    is_shown_.assign(tree_.nodes.size(), false);
    for (const uint32_t node : kept_) children_[node] = {};
    for (const uint32_t node : kept_) {
      ++children_[tree_.nodes.parent(node)].count;
      children_[tree_.nodes.parent(node)].weight += tree_.weights[node];
    }
    size_t shown = 0;
    for (const uint32_t node : kept_) {
      const bool only_passes_on = children_[node].count == 1 && tree_.weights[node] - children_[node].weight < limit;
      const bool is_thread_start =
          is_launcher(function_at(node)) && (children_[node].count != 0 || tree_.starts_at_callee);
      is_shown_[node] = (!only_passes_on && !is_thread_start) || heads_a_branch(node);
      shown += is_shown_[node] ? 1 : 0;
    }
    return shown;
  }

  bool heads_a_branch(uint32_t node) const {
    const uint32_t parent = tree_.nodes.parent(node);
    if (rank_at(node) == Rank::no_code) return true;
    return tree_.starts_at_callee && (parent == StackTree::kRoot || rank_at(parent) == Rank::no_code);
  }

  const Frame& frame_at(uint32_t node) const { return tree_.view.frames[tree_.nodes.key(node)]; }
  const Function& function_at(uint32_t node) const { return tree_.view.functions[frame_at(node).function]; }
  Rank rank_at(uint32_t node) const { return rank_of(frame_at(node), function_at(node)); }

  // First come the frames where the application calls out or is called, then its others, and then the rest by weight.
  void unfold(size_t spare) {
    std::vector<bool> is_edge(tree_.nodes.size());
    std::vector<uint32_t> folded;
    for (const uint32_t node : kept_) {
      const uint32_t parent = tree_.nodes.parent(node);
      const bool is_own = rank_at(node) == Rank::application;
      if (parent != StackTree::kRoot && is_own != (rank_at(parent) == Rank::application)) {
        is_edge[is_own ? node : parent] = true;
      }
      const bool is_dull = is_launcher(function_at(node)) ||
                           is_trivial(frame_at(node), function_at(node), tree_.view.files[frame_at(node).file]);
      if (!is_shown_[node] && !is_dull) folded.push_back(node);
    }
    std::vector<std::tuple<bool, bool, double, uint32_t>> order;
    order.reserve(folded.size());
    for (const uint32_t node : folded) {
      order.emplace_back(is_edge[node], rank_at(node) == Rank::application, tree_.weights[node], node);
    }
    std::ranges::sort(order, std::greater());
    for (size_t i = 0; i < std::min(spare, order.size()); ++i) is_shown_[std::get<3>(order[i])] = true;
  }

  const TextTree& tree_;
  std::vector<uint32_t> candidates_;  // the heaviest first
  std::span<const uint32_t> kept_;
  std::vector<Children> children_;  // those that are kept
  std::vector<bool> is_shown_;
};

struct TreeRow {
  uint32_t node = 0;
  uint32_t folded = 0;
  std::string guides;  // for each row above it, whether another line will hang from that one
};

std::vector<TreeRow> rows_in_order(const TextTree& tree, size_t rows) {
  const RowChooser chooser(tree, rows);
  // By node: the rows that hang from it, and where a folded one leads back to.
  std::vector<std::vector<TreeRow>> below(1);
  std::vector<std::pair<uint32_t, uint32_t>> place(tree.nodes.size());  // in `below`, and the frames folded so far
  for (const uint32_t node : chooser.kept()) {
    const auto [list, folded] = place[tree.nodes.parent(node)];
    place[node] = {list, folded + 1};
    if (!chooser.is_shown(node)) continue;
    below[list].push_back({node, folded});
    place[node] = {below.size(), 0};
    below.emplace_back();
  }
  std::vector<TreeRow> ordered;
  std::vector<TreeRow> pending;
  const auto add_below = [&](uint32_t node, const std::string& guides) {
    const std::vector<TreeRow>& children = below[place[node].first];
    for (auto row = children.rbegin(); row != children.rend(); ++row) {
      pending.push_back({row->node, row->folded, guides + (row == children.rbegin() ? ' ' : '|')});
    }
  };
  for (add_below(StackTree::kRoot, ""); !pending.empty();) {
    ordered.push_back(std::move(pending.back()));
    pending.pop_back();
    add_below(ordered.back().node, ordered.back().guides);
  }
  return ordered;
}

std::string name_within(std::span<const std::string> forms, size_t room) {
  const auto fitting = std::ranges::find_if(forms, [&](const std::string& form) { return form.size() <= room; });
  if (fitting != forms.end()) return *fitting;
  size_t kept = std::min(std::max<size_t>(room, 11) - 3, forms.back().size());
  while (kept != 0 && (forms.back()[kept] & 0xc0) == 0x80) --kept;  // not within a character
  return forms.back().substr(0, kept) + "...";
}

}  // namespace

std::string write_tree_rows(const TextTree& tree, size_t rows, const ViewOptions& options) {
  const std::vector<TreeRow> ordered = rows_in_order(tree, rows);
  size_t depth = 0;
  for (const TreeRow& row : ordered) depth = std::max(depth, row.guides.size());
  const size_t step = depth * 2 <= (options.width != 0 ? options.width / 4 : 40) ? 2 : 1;
  const size_t width = options.width != 0 ? options.width : SIZE_MAX;
  std::vector<std::pair<std::string, std::vector<std::string>>> lines;  // all up to the name, and the name's forms
  bool has_room_for_packages = true;
  for (const TreeRow& row : ordered) {
    auto& [start, forms] = lines.emplace_back(
        tree.figures(row.node) + "  ", label_forms(tree.view, tree.view.frames[tree.nodes.key(row.node)], options));
    for (size_t level = 0; level + 1 < row.guides.size(); ++level)
      start.append(1, row.guides[level]).append(step - 1, ' ');
    if (row.folded != 0) start += "[+" + std::to_string(row.folded) + "] ";
    has_room_for_packages &= start.size() + forms.front().size() <= width;
  }
  std::string text;
  for (const auto& [start, forms] : lines) {
    text +=
        start +
        name_within(std::span(forms).subspan(has_room_for_packages ? 0 : 1), width - std::min(width, start.size())) +
        "\n";
  }
  return text;
}

size_t rows_for_tree(const ViewOptions& options, size_t taken) {
  constexpr size_t kUsualRows = 50;
  constexpr size_t kFewestRows = 4;
  return std::max(options.rows != 0 ? options.rows : kUsualRows, taken + kFewestRows) - taken;
}

}  // namespace hotseam::output
