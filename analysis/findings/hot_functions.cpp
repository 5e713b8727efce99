#include "analysis/findings/hot_functions.hpp"

#include <algorithm>
#include <map>

#include "profile/ownership.hpp"

namespace hotseam::findings {
namespace {

using Counts = std::map<uint32_t, uint64_t>;

std::optional<Function> with_majority(const View& view, const Counts& by_function, uint64_t whole) {
  const auto found = std::ranges::find_if(by_function, [&](const auto& each) { return each.second > whole / 2; });
  return found == by_function.end() ? std::nullopt : std::optional(view.functions[found->first]);
}

// The function that `caller` called on the way to the end of `stack`, if its name tells the user anything. Beside a
// state or a class, the JVM's own way of waiting or allocating does not.
std::optional<uint32_t> callee_of(const View& view, uint32_t caller, uint32_t stack) {
  const bool has_label = view.top_frame(stack).kind == FrameKind::label;
  const Frame* callee = nullptr;
  for (; stack != caller; stack = view.stacks.parent(stack)) {
    if (!is_adapter(view.functions[view.top_frame(stack).function])) callee = &view.top_frame(stack);
  }
  if (callee == nullptr) return std::nullopt;
  const bool is_java = view.functions[callee->function].language == Function::Language::java;
  const bool is_library = rank_of(*callee, view.functions[callee->function]) == Rank::native_library;
  return is_java || is_library || !has_label ? std::optional(callee->function) : std::nullopt;
}

// `charged_functions` is by entry, and has 0 for none and else the function's number plus one.
HotFunction describe_function(const View& view, const Charges& charges, const Selection::Entries& entries,
                              const PackedTable<uint32_t>& charged_functions, uint32_t function) {
  struct LineCounts {
    uint64_t all = 0;
    Counts by_callee;
    Counts by_label;
  };
  std::map<std::pair<uint32_t, uint32_t>, LineCounts> lines;  // by line and file
  HotFunction hot;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (charged_functions[i] != function + 1) continue;
    const Selection::Entry entry = entries[i];
    const uint32_t charged = charges.charged(entry.stack);
    hot.count += entry.count;
    LineCounts& line = lines[{view.top_frame(charged).line, view.top_frame(charged).file}];
    line.all += entry.count;
    if (const std::optional<uint32_t> callee = callee_of(view, charged, entry.stack))
      line.by_callee[*callee] += entry.count;
    if (const Frame& top = view.top_frame(entry.stack); top.kind == FrameKind::label) {
      line.by_label[top.function] += entry.count;
    }
  }
  const auto& [position, line] = *std::ranges::max_element(
      lines, {}, [](const auto& each) { return std::pair(each.first.first != 0, each.second.all); });
  hot.place = {.method = view.functions[function], .file = view.files[position.second], .line = position.first};
  hot.at_line = line.all;
  hot.callee = with_majority(view, line.by_callee, line.all);
  hot.label = with_majority(view, line.by_label, line.all);
  return hot;
}

}  // namespace

std::vector<HotFunction> hot_functions(const View& view, const Selection::Entries& entries, uint64_t whole,
                                       size_t most) {
  const Charges charges(view);
  std::vector<uint64_t> counts(view.functions.size());
  std::vector<Rank> ranks(counts.size());
  Rank highest = Rank::no_code;
  PackedTable<uint32_t> charged_functions;
  for (const Selection::Entry& entry : entries) {
    const uint32_t charged = charges.charged(entry.stack);
    charged_functions.push_back(charged == StackTree::kRoot ? 0 : view.top_frame(charged).function + 1);
    if (charged == StackTree::kRoot) continue;
    const uint32_t function = view.top_frame(charged).function;
    counts[function] += entry.count;
    ranks[function] = charges.rank_of_frame(view.stacks.key(charged));
    highest = std::max(highest, ranks[function]);
  }
  std::vector<uint32_t> order;
  for (uint32_t function = 0; function < counts.size(); ++function) {
    if (counts[function] != 0 && (ranks[function] == highest || counts[function] > whole / 20))
      order.push_back(function);
  }
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t function) { return counts[function]; });
  std::vector<HotFunction> hot;
  for (const uint32_t function : order) {
    // Next to a large one, a tiny one is noise.
    if (hot.size() == most || (!hot.empty() && counts[function] < hot.front().count / 20)) break;
    hot.push_back(describe_function(view, charges, entries, charged_functions, function));
  }
  return hot;
}

}  // namespace hotseam::findings
