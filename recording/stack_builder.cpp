#include "recording/stack_builder.hpp"

#include <utility>

namespace hotseam::recording {

std::span<uint32_t> StackBuilder::add(uint32_t slot, uint32_t kept, size_t added) {
  // Most recordings are a single batch, and need no thread.
  constexpr size_t kSitesInBatch = size_t{1} << 18;
  if (batch_.sites.size() >= kSitesInBatch) {
    wait();
    std::swap(batch_, in_work_);
    batch_.stacks.clear();
    batch_.sites.clear();
    work_ = std::async([this] { build(in_work_); });
  }
  batch_.stacks.push_back({slot, kept, static_cast<uint32_t>(added)});
  batch_.sites.resize(batch_.sites.size() + added);
  return std::span(batch_.sites).last(added);
}

void StackBuilder::expect_times_as_much(size_t factor) {
  wait();
  tree_.reserve((tree_.size() + batch_.sites.size() / 2) * factor);
  leaves_.reserve((leaves_.size() + batch_.stacks.size()) * factor);
}

void StackBuilder::finish(Recording& recording) {
  wait();
  build(batch_);
  tree_.forget_branches();
  recording.stacks = std::move(tree_);
  for (size_t i = 0; i < leaves_.size(); ++i) recording.samples[i].stack = leaves_[i];
}

void StackBuilder::wait() {
  if (work_.valid()) work_.get();
}

void StackBuilder::build(const Batch& batch) {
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
