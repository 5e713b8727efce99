#include "output/text/tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/idle.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "output/text/tree_rows.hpp"
#include "output/words/findings.hpp"
#include "output/words/paragraph.hpp"
#include "profile/call_tree.hpp"
#include "profile/running_nodes.hpp"

namespace hotseam::output {
namespace {

size_t lines_in(const std::string& text) {
  return std::ranges::count(text, '\n');
}

std::string wrapped_for(const ViewOptions& options, const std::string& text) {
  return paragraph("", text, options.width != 0 ? options.width : SIZE_MAX);
}

class TreeWriter {
 public:
  TreeWriter(const View& view, const Selection& selection, const ViewOptions& options)
      : view_(view),
        options_(options),
        whole_(selection.count),
        tree_(build_call_tree(view, selection, options)),
        self_(tree_.unmerged_self.begin(), tree_.unmerged_self.end()),
        amount_width_(std::max<size_t>(view.measure.is_by_amount ? 10 : 7, amount(whole_).size())),
        frame_of_label_(tree_.labels.texts.size()) {
    for (uint32_t node = 1; node < tree_.unmerged.size(); ++node) {
      frame_of_label_[tree_.labels.of_frame[tree_.unmerged.key(node)]] = tree_.unmerged.key(node);
    }
  }

  std::vector<NamedTotal> matches() const { return functions_matching(view_, tree_.unmerged, self_, options_); }

  std::string whole_tree(size_t taken) const {
    const char* heading = options_.reverse ? "function, then its callers" : "function";
    return section(heading, tree_.unmerged, tree_.unmerged_self, rows_for_tree(options_, taken + 1), options_.reverse);
  }

  std::string callers(size_t taken) const {
    const std::vector<NamedTotal> found = matches();
    if (found.empty()) return wrapped_for(options_, no_such_function(options_).message);
    const auto total = static_cast<uint64_t>(found.front().total);
    const Neighbourhood around = neighbourhood_of(found.front().name, view_, tree_.unmerged, self_, options_);
    const std::vector<uint64_t> of_callees = counts_in(around.callees);
    const uint64_t self = self_by_node(around.callees.stacks, of_callees)[StackTree::kRoot];
    std::string text = wrapped_for(options_, fmt::format("{}: total {}, self {}", found.front().name,
                                                         format_share(total, whole_), format_share(self, whole_))) +
                       other_matches(found, options_);
    // Each of the three parts has a blank line and a heading. What one does not need goes to the next.
    size_t rows = rows_for_tree(options_, taken + lines_in(text) + 6);
    const std::string own_lines = lines(around, std::max<size_t>(rows / 5, 1));
    rows -= lines_in(own_lines) - std::min<size_t>(lines_in(own_lines), 2);
    const std::string above = section("called by", around.callers.stacks, counts_in(around.callers), rows / 2, true);
    const std::string below =
        section("calls", around.callees.stacks, of_callees, rows + 1 - lines_in(above), false, true);
    return text + "\n" + above + "\n" + below + own_lines;
  }

 private:
  std::string amount(uint64_t count) const { return view_.measure.format(count, options_.total); }

  std::string columns(std::string_view amount, std::string_view total, std::string_view self) const {
    return fmt::format("{:>{}} {:>6} {:>6}", amount, amount_width_, total, self);
  }

  std::string figures(uint64_t total, uint64_t self) const {
    return columns(amount(total), format_share(total, whole_), self == 0 ? "" : format_share(self, whole_));
  }

  std::string heading(std::string_view text, bool has_self) const {
    return fmt::format("{}  {}\n", columns(view_.measure.amount_name(options_.total), "total", has_self ? "self" : ""),
                       text);
  }

  std::vector<uint64_t> counts_in(const Neighbourhood::Side& side) const {
    std::vector<uint64_t> counts(side.stacks.size());
    for (uint32_t node = 1; node < side.ends.size(); ++node) {
      if (side.ends[node] != Neighbourhood::kNowhere) counts[side.ends[node]] += tree_.unmerged_self[node];
    }
    return counts;
  }

  // A label's samples are its caller's self.
  std::vector<uint64_t> self_by_node(const StackTree& stacks, const std::vector<uint64_t>& ending) const {
    const std::vector<uint32_t> running =
        running_nodes(stacks, false, [&](uint32_t node) { return view_.frames[stacks.key(node)].kind; });
    std::vector<uint64_t> self(stacks.size());
    for (uint32_t node = 0; node < stacks.size(); ++node) self[running[node]] += ending[node];
    return self;
  }

  std::string section(std::string_view title, const StackTree& unmerged, const std::vector<uint64_t>& counts,
                      size_t rows, bool is_reversed, bool shows_first_level = false) const {
    StackTree nodes;
    std::vector<uint32_t> merged(unmerged.size());
    std::vector<uint64_t> ending{counts[StackTree::kRoot]};
    for (uint32_t node = 1; node < unmerged.size(); ++node) {
      merged[node] =
          nodes.child(merged[unmerged.parent(node)], frame_of_label_[tree_.labels.of_frame[unmerged.key(node)]]);
      ending.resize(nodes.size());
      ending[merged[node]] += counts[node];
    }
    const std::vector<uint64_t> totals = nodes.totals(ending);
    const std::vector<uint64_t> self = is_reversed ? std::vector<uint64_t>(nodes.size()) : self_by_node(nodes, ending);
    const TextTree tree{view_,
                        nodes,
                        {totals.begin(), totals.end()},
                        [&](uint32_t node) { return figures(totals[node], self[node]); },
                        is_reversed || shows_first_level};
    const std::string text = write_tree_rows(tree, std::max<size_t>(rows, 1), options_);
    const std::string_view nothing = totals[StackTree::kRoot] == ending[StackTree::kRoot] ? "nothing" : "little";
    return heading(title, !is_reversed) + (text.empty() ? fmt::format("{}  {}\n", columns("", "", ""), nothing) : text);
  }

  std::string lines(const Neighbourhood& around, size_t rows) const {
    const StackTree& stacks = tree_.unmerged;
    const std::vector<uint64_t> self = self_by_node(stacks, tree_.unmerged_self);
    std::map<std::string, std::pair<uint64_t, uint64_t>> by_position;
    for (uint32_t node = 1; node < stacks.size(); ++node) {
      const uint32_t own = around.innermost[node];
      if (own == StackTree::kRoot || view_.frames[stacks.key(own)].line == 0) continue;
      auto& [total, own_self] = by_position[source_position(view_, view_.frames[stacks.key(own)])];
      total += tree_.unmerged_self[node];
      own_self += own == node ? self[node] : 0;
    }
    std::vector<std::pair<std::string, std::pair<uint64_t, uint64_t>>> ranked(by_position.begin(), by_position.end());
    std::erase_if(ranked, [](const auto& line) { return line.second.first == 0; });
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& line) { return line.second; });
    ranked.resize(std::min(ranked.size(), rows));
    std::string text = ranked.empty() ? "" : "\n" + heading("its lines", true);
    for (const auto& [position, counts] : ranked) text += figures(counts.first, counts.second) + "  " + position + "\n";
    return text;
  }

  const View& view_;
  const ViewOptions& options_;
  uint64_t whole_;
  CallTree tree_;
  std::vector<double> self_;  // by unmerged node
  size_t amount_width_;
  std::vector<uint32_t> frame_of_label_;
};

// Callers are found in stacks that run from the root.
ViewOptions for_tree(ViewOptions options) {
  options.reverse &= options.tree;
  return options;
}

}  // namespace

std::string write_tree(const View& view, Selection selection, const ViewOptions& options, const std::string& title) {
  const Measure& measure = view.measure;
  const uint64_t idle = options.idle ? 0 : keep_working(view, selection);
  std::string head = fmt::format("{}: {}", title, measure.format(selection.count, options.total));
  if (!measure.is_by_amount || options.total) head += fmt::format(" {}", measure.amount_name(options.total));
  if (selection.left_out != 0) head += ", which the patterns leave";
  head = wrapped_for(options, head);
  if (idle != 0) head += wrapped_for(options, describe_idle(measure, idle, selection.count) + "; --idle shows them.");
  if (selection.count == 0) return head;
  const ViewOptions own = for_tree(options);
  const TreeWriter writer(view, selection, own);
  const size_t taken = lines_in(head) + 1;
  return head + (options.tree ? writer.whole_tree(taken) : writer.callers(taken)) + std::string(kTreeKey);
}

Status check_callers(const Profile& profile, const ViewOptions& options) {
  if (options.callers.empty()) return kOk;
  const ViewOptions own = for_tree(options);
  const View view = build_view(profile, own);
  Selection selection = select_samples(view, own);
  if (TreeWriter(view, selection, own).matches().empty()) return no_such_function(options);
  if (options.idle || keep_working(view, selection) == 0 || !TreeWriter(view, selection, own).matches().empty())
    return kOk;
  return Error{"only idle threads have a function like " + quote(options.callers) + "; add --idle"};
}

Error no_such_function(const ViewOptions& options) {
  return Error{"no function with samples has a name like " + quote(options.callers) +
               "; try a shorter part of the name, or look for it with --tree"};
}

std::string other_matches(const std::vector<NamedTotal>& matches, const ViewOptions& options) {
  if (matches.size() < 2) return "";
  std::vector<std::string> names;
  for (size_t i = 1; i < matches.size(); ++i) names.push_back(matches[i].name);
  return wrapped_for(options, "It is the largest match. Others: " + list_some(names, 2));
}

}  // namespace hotseam::output
