#pragma once

#include <unordered_map>

#include "recording/recording.hpp"

namespace hotseam::recording {

// Adds to a recording's stacks, so that equal ones share their nodes.
class StackTree {
 public:
  explicit StackTree(std::vector<StackNode>& nodes) : nodes_(nodes) {}

  uint32_t child(uint32_t parent, uint32_t site) {
    const auto [entry, is_new] = children_.try_emplace(uint64_t{parent} << 32 | site, nodes_.size());
    if (is_new) nodes_.push_back({parent, site});
    return entry->second;
  }

 private:
  std::vector<StackNode>& nodes_;
  std::unordered_map<uint64_t, uint32_t> children_;
};

}  // namespace hotseam::recording
