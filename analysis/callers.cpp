#include "analysis/callers.hpp"

#include <algorithm>

#include "base/interner.hpp"
#include "profile/names.hpp"
#include "profile/selection.hpp"

namespace hotseam {
namespace {

std::vector<NamedTotal> totals_of_frames(const std::vector<bool>& is_wanted, const View& view, const StackTree& stacks,
                                         std::vector<double> totals, const ViewOptions& options) {
  constexpr uint32_t kUnwanted = UINT32_MAX;
  Interner<std::string> names;
  std::vector<uint32_t> name_of(view.frames.size(), kUnwanted);
  for (size_t frame = 0; frame < name_of.size(); ++frame) {
    if (is_wanted[frame])
      name_of[frame] = names.intern(function_name(view.functions[view.frames[frame].function], options));
  }
  for (uint32_t node = stacks.size() - 1; node != StackTree::kRoot; --node) totals[stacks.parent(node)] += totals[node];
  std::vector<NamedTotal> found;
  for (const std::string& name : names.values()) found.push_back({name});
  std::vector<uint32_t> open_frames(found.size());
  stacks.walk(
      [&](uint32_t node) {
        const uint32_t name = name_of[stacks.key(node)];
        if (name != kUnwanted && open_frames[name]++ == 0) found[name].total += totals[node];
      },
      [&](uint32_t node) {
        if (const uint32_t name = name_of[stacks.key(node)]; name != kUnwanted) --open_frames[name];
      });
  std::erase_if(found, [](const NamedTotal& each) { return each.total == 0; });
  std::ranges::stable_sort(found, std::greater(), &NamedTotal::total);
  return found;
}

}  // namespace

std::vector<NamedTotal> functions_matching(const View& view, const StackTree& stacks, const std::vector<double>& self,
                                           const ViewOptions& options) {
  for (const std::string& pattern : {options.callers, "*" + options.callers + "*"}) {
    std::vector<NamedTotal> found =
        totals_of_frames(frames_matching(view, pattern, options), view, stacks, self, options);
    if (!found.empty()) return found;
  }
  return {};
}

Neighbourhood neighbourhood_of(const std::string& function, const View& view, const StackTree& stacks,
                               const std::vector<double>& self, const ViewOptions& options) {
  std::vector<bool> is_it;
  is_it.reserve(view.frames.size());
  for (const Frame& frame : view.frames)
    is_it.push_back(function_name(view.functions[frame.function], options) == function);
  Neighbourhood found{.innermost = std::vector<uint32_t>(stacks.size())};
  auto& [callers, callees, innermost] = found;
  callers.ends.assign(stacks.size(), Neighbourhood::kNowhere);
  callees.ends = callers.ends;
  std::vector<bool> is_used(stacks.size());
  for (uint32_t node = stacks.size() - 1; node != StackTree::kRoot; --node) {
    if (is_used[node] || self[node] != 0) is_used[node] = is_used[stacks.parent(node)] = true;
  }
  for (uint32_t node = 1; node < stacks.size(); ++node) {
    if (!is_used[node]) continue;
    const uint32_t parent = stacks.parent(node);
    const bool is_inside = innermost[parent] != StackTree::kRoot;
    callers.ends[node] = callers.ends[parent];
    if (!is_it[stacks.key(node)]) {
      innermost[node] = innermost[parent];
      if (is_inside) callees.ends[node] = callees.stacks.child(callees.ends[parent], stacks.key(node));
      continue;
    }
    innermost[node] = node;
    callees.ends[node] = StackTree::kRoot;
    if (is_inside) continue;
    uint32_t& end = callers.ends[node] = StackTree::kRoot;
    for (uint32_t at = parent; at != StackTree::kRoot; at = stacks.parent(at))
      end = callers.stacks.child(end, stacks.key(at));
  }
  return found;
}

}  // namespace hotseam
