#include "agent/record/generations.hpp"

#include "agent/support/private_heap.hpp"
#include "log/xlog.hpp"

namespace hotseam::agent {
namespace {

constexpr size_t kToleratedSurplus = 4096;
// More than the caches hold together.
constexpr size_t kLargestGeneration = 128 * 1024;

}  // namespace

void Generations::before_rotation() {
  const Recorder::DefinitionCounts counts = recorder_.definition_counts();
  if (phase_ == Phase::settled && counts.kept > 2 * counts.in_this_file + kToleratedSurplus) renew();
}

void Generations::renew() {
  SamplerTables& tables = sampler_.tables;
  // Read before the switch, so that none of these ids is in the new cache.
  old_ids_ = {tables.ids.modules, tables.ids.methods, tables.ids.sites};
  recorder_.begin_generation();
  tables.cache_in_use ^= 1;
  old_walks_.set();
  phase_ = Phase::awaiting_walks;
}

// A walk takes its workspace before it looks which cache is in use.
bool Generations::old_walks_have_ended() {
  for (size_t i = 0; i < old_walks_.size(); ++i) {
    if (old_walks_[i] && !sampler_.tables.workspaces[i].in_use) old_walks_.reset(i);
  }
  return old_walks_.none();
}

void Generations::advance(uint64_t now_ns) {
  const recording::Ring& ring = sampler_.outbox.ring();
  if (phase_ == Phase::settled && recorder_.definition_counts().kept > kept_after_last_ + kLargestGeneration) renew();
  // A thread that has crashed walks with no workspace.
  if (phase_ == Phase::awaiting_walks && old_walks_have_ended() && sampler_.running) {
    zero_pages(&sampler_.tables.caches[sampler_.tables.cache_in_use ^ 1], sizeof(PagedCache));
    ring_position_ = ring.reserved();
    phase_ = Phase::awaiting_ring;
  }
  if (phase_ == Phase::awaiting_ring && ring.drained() >= ring_position_) {
    grace_ends_ns_ = now_ns + grace_ns_;
    phase_ = Phase::in_grace;
  }
  if (phase_ != Phase::in_grace || now_ns < grace_ends_ns_) return;
  const size_t before = recorder_.definition_counts().kept;
  recorder_.forget_unused(old_ids_);
  kept_after_last_ = recorder_.definition_counts().kept;
  phase_ = Phase::settled;
  HOTSEAM_XLOG(
      debug, "sampler",
      "forgot " + std::to_string(before - kept_after_last_) + " of " + std::to_string(before) + " definitions");
}

}  // namespace hotseam::agent
