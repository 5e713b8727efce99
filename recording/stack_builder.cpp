#include "recording/stack_builder.hpp"

#include <utility>

namespace hotseam::recording {

std::span<uint32_t> StackBuilder::add(uint32_t slot, uint32_t kept, size_t added) {
  // Most recordings are a single batch, and need no thread.
  constexpr size_t kSitesInBatch = size_t{1} << 18;
  if (batch_.sites.size() >= kSitesInBatch) {
    collect();
    std::swap(batch_, in_work_);
    batch_.stacks.clear();
    batch_.sites.clear();
    work_ = std::async([this] { build(in_work_); });
  }
  batch_.stacks.push_back({slot, kept, static_cast<uint32_t>(added)});
  batch_.sites.resize(batch_.sites.size() + added);
  return std::span(batch_.sites).last(added);
}

void StackBuilder::finish() {
  collect();
  build(batch_);
  collect();
  tree_.forget_branches();
  recording_.stacks = std::move(tree_);
}

void StackBuilder::collect() {
  if (work_.valid()) work_.get();
  for (const uint32_t leaf : leaves_) recording_.samples.set(samples_with_stacks_++, &Sample::stack, leaf);
  leaves_.clear();
}

[[gnu::flatten]] void StackBuilder::build(const Batch& batch) {
  const uint32_t* site = batch.sites.data();
  for (const auto& [slot, kept, added] : batch.stacks) {
    std::vector<uint32_t>& nodes = last_nodes_[slot];
    nodes.resize(kept);
    uint32_t node = kept == 0 ? StackTree::kRoot : nodes.back();
    for (uint32_t i = 0; i < added; ++i) nodes.push_back(node = tree_.child(node, *site++));
    leaves_.push_back(node);
  }
}

}  // namespace hotseam::recording
