#include "analysis/spans/code_paths.hpp"

#include <algorithm>
#include <span>

#include "profile/ownership.hpp"

namespace hotseam::spans {
namespace {

// From the innermost.
template <class Iterator>
Iterator charged_among(const Profile& profile, const Iterator& first, const Iterator& last) {
  return std::ranges::max_element(
      first, last, {}, [&](const Line& line) { return rank_of(profile.frame_of(line), profile.function_of(line)); });
}

template <class Key>
std::pair<Key, double> heaviest(const std::map<Key, double>& weights) {
  return *std::ranges::max_element(weights, {}, &std::pair<const Key, double>::second);
}

}  // namespace

const std::vector<Line>& CodePaths::lines_of(uint32_t stack) {
  const auto [known, is_new] = lines_.try_emplace(stack);
  std::vector<Line>& lines = known->second;
  if (!is_new) return lines;
  for (uint32_t node = stack; node != StackTree::kRoot; node = profile_.stacks.parent(node)) {
    for (const Line& line : profile_.locations[profile_.stacks.key(node)].lines) {
      const Function& function = profile_.function_of(line);
      const bool is_java = function.language == Function::Language::java;
      if (is_java ? !is_adapter(function) : rank_of(profile_.frame_of(line), function) == Rank::native_library) {
        lines.push_back(line);
      }
    }
  }
  std::ranges::reverse(lines);
  return lines;
}

const Line* CodePaths::charged_line(uint32_t stack) {
  const std::vector<Line>& lines = lines_of(stack);
  return lines.empty() ? nullptr : &*charged_among(profile_, lines.rbegin(), lines.rend());
}

CodePath CodePaths::dominant(const StackWeights& weights) {
  // The threads of one pool come to the same work by several ways, so the stacks need not agree from the root on.
  struct Tally {
    double weight = 0;
    double depth = 0;  // times the weight, of the stacks with a positive one
    double positive = 0;
  };
  std::map<uint32_t, Tally> by_function;
  double whole = 0;
  for (const auto& [stack, weight] : weights) {
    const std::vector<Line>& lines = lines_of(stack);
    whole += lines.empty() ? 0 : weight;
    std::map<uint32_t, size_t> depths;
    for (size_t depth = 0; depth < lines.size(); ++depth) depths[profile_.frame_of(lines[depth]).function] = depth;
    for (const auto& [function, depth] : depths) {
      Tally& tally = by_function[function];
      tally.weight += weight;
      tally.depth += std::max(weight, 0.0) * (static_cast<double>(depth) - static_cast<double>(lines.size()));
      tally.positive += std::max(weight, 0.0);
    }
  }
  std::map<uint32_t, double> closeness;  // to the leaf
  for (const auto& [function, tally] : by_function) {
    if (whole > 0 && tally.weight > whole / 2) closeness[function] = tally.depth / tally.positive;
  }
  if (closeness.empty()) return {};

  const uint32_t innermost = heaviest(closeness).first;
  const auto place = [&](const Line& line) {
    return std::pair(profile_.frame_of(line).function, profile_.frame_of(line).line);
  };
  // Each is the part of a stack that is not in the path yet.
  std::vector<std::pair<std::span<const Line>, double>> rests;
  for (const auto& [stack, weight] : weights) {
    std::span<const Line> rest = lines_of(stack);
    while (!rest.empty() && place(rest.back()).first != innermost) rest = rest.first(rest.size() - 1);
    if (!rest.empty()) rests.emplace_back(rest, weight);
  }
  constexpr size_t kMostFrames = 64;
  std::vector<Line> path;
  while (!rests.empty() && path.size() < kMostFrames) {
    std::map<std::pair<uint32_t, uint32_t>, double> by_place;
    for (const auto& [rest, weight] : rests) by_place[place(rest.back())] += weight;
    const auto chosen = heaviest(by_place).first;
    std::erase_if(rests, [&](const auto& each) { return place(each.first.back()) != chosen; });
    path.push_back(rests.front().first.back());
    for (auto& [rest, weight] : rests) rest = rest.first(rest.size() - 1);
    std::erase_if(rests, [](const auto& each) { return each.first.empty(); });
  }
  CodePath found{.own = static_cast<size_t>(charged_among(profile_, path.begin(), path.end()) - path.begin())};
  for (const Line& line : path) found.frames.push_back(deopt::place_of(profile_, line));
  return found;
}

}  // namespace hotseam::spans
