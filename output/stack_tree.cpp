#include "output/stack_tree.hpp"

#include <algorithm>
#include <bit>
#include <functional>

namespace hotseam::output {

uint32_t& StackTree::slot_of(Node wanted) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const uint64_t hash = (wanted.parent * kGoldenRatio + wanted.key) * kGoldenRatio;
  for (size_t at = hash >> (64 - std::countr_zero(slots_.size()));; at = (at + 1) & (slots_.size() - 1)) {
    uint32_t& slot = slots_[at];
    if (slot == kRoot || (parent(slot) == wanted.parent && key(slot) == wanted.key)) return slot;
  }
}

uint32_t StackTree::child(uint32_t parent, uint32_t key) {
  if (nodes_.size() * 2 > slots_.size()) {
    slots_.assign(slots_.size() * 2, kRoot);
    for (uint32_t node = 1; node < size(); ++node) slot_of(nodes_[node]) = node;
  }
  uint32_t& slot = slot_of({parent, key});
  if (slot == kRoot) {
    slot = size();
    nodes_.push_back({parent, key});
  }
  return slot;
}

std::vector<uint64_t> StackTree::totals(std::vector<uint64_t> weights) const {
  for (uint32_t node = size() - 1; node != kRoot; --node) weights[parent(node)] += weights[node];
  return weights;
}

StackTree::Links StackTree::link() const {
  std::vector<std::pair<uint32_t, uint32_t>> by_key;
  by_key.reserve(size());
  for (uint32_t node = 1; node < size(); ++node) by_key.emplace_back(key(node), node);
  std::sort(by_key.begin(), by_key.end(), std::greater<>());

  Links links{std::vector<uint32_t>(size()), std::vector<uint32_t>(size())};
  for (const auto& [unused, node] : by_key) {
    links.next_sibling[node] = links.first_child[parent(node)];
    links.first_child[parent(node)] = node;
  }
  return links;
}

}  // namespace hotseam::output
