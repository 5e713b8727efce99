#include "agent/events/alloc/live_objects.hpp"

#include <algorithm>
#include <utility>

#include "recording/format.hpp"

namespace hotseam::agent {
namespace {

bool is_gone(const unwind::ProcessMemory& memory, jweak reference) {
  return reference == nullptr || hotspot::is_cleared(memory, reinterpret_cast<unwind::Address>(reference));
}

bool tell(Outbox& outbox, MessageType type, const std::vector<uint64_t>& keys) {
  return keys.empty() ||
         outbox.send(type, {Outbox::bytes(keys.data(), keys.size() * sizeof(uint64_t))}) == Outbox::Outcome::sent;
}

uint32_t full_collections_of(const unwind::ProcessMemory& memory, const hotspot::Humongous& humongous) {
  return humongous.full_collections != 0 ? unwind::Reads(memory).u32(humongous.full_collections) : 0;
}

}  // namespace

void LiveObjects::begin_run(const hotspot::Humongous& humongous, size_t most_objects) {
  end_run();
  const std::lock_guard lock(mutex_);
  humongous_ = humongous;
  most_objects_ = most_objects;
}

void LiveObjects::end_run() {
  const std::lock_guard lock(mutex_);
  for (Tracked& tracked : std::exchange(tracked_, {})) {
    retire(tracked.references.object);
    retire(tracked.references.witness);
  }
}

uint64_t LiveObjects::new_key() {
  const std::lock_guard lock(mutex_);
  return tracked_.size() < most_objects_ ? ++keys_ | recording::kUnexaminedKey : 0;
}

void LiveObjects::add(const unwind::ProcessMemory& memory, uint64_t key, uint64_t size, References references) {
  const std::lock_guard lock(mutex_);
  tracked_.push_back({key, references, full_collections_of(memory, humongous_), size > humongous_.larger_than, true});
}

LiveObjects::Verdict LiveObjects::judge(const unwind::ProcessMemory& memory, const Tracked& tracked,
                                        uint32_t full_collections) const {
  // The witness first, since a collection may be clearing both just now.
  const bool was_looked_at = tracked.is_on_trial && is_gone(memory, tracked.references.witness);
  if (is_gone(memory, tracked.references.object)) return Verdict::freed;
  // Only marking frees a humongous object, so a later one that is gone is a witness too.
  const bool was_marked = tracked.full_collections != full_collections || tracked.key < last_freed_humongous_;
  return was_looked_at && (!tracked.is_humongous || was_marked) ? Verdict::survived : Verdict::none;
}

void LiveObjects::review(const unwind::ProcessMemory& memory, Outbox& outbox) {
  constexpr size_t kBatch = 512;
  const std::lock_guard lock(mutex_);
  const uint32_t full_collections = full_collections_of(memory, humongous_);
  std::array<Verdict, kBatch> verdicts{};
  std::vector<uint64_t> freed;
  std::vector<uint64_t> survived;
  for (const Tracked& tracked : tracked_) {
    if (tracked.is_humongous && is_gone(memory, tracked.references.object)) {
      last_freed_humongous_ = std::max(last_freed_humongous_, tracked.key);
    }
  }
  for (size_t start = 0; start < tracked_.size(); start += kBatch) {
    const std::span batch = std::span(tracked_).subspan(start, std::min(kBatch, tracked_.size() - start));
    freed.clear();
    survived.clear();
    for (size_t i = 0; i < batch.size(); ++i) {
      verdicts[i] = judge(memory, batch[i], full_collections);
      if (verdicts[i] != Verdict::none) (verdicts[i] == Verdict::freed ? freed : survived).push_back(batch[i].key);
    }
    if (!tell(outbox, MessageType::freed, freed) || !tell(outbox, MessageType::survived, survived)) break;
    for (size_t i = 0; i < batch.size(); ++i) {
      if (verdicts[i] == Verdict::none) continue;
      batch[i].is_on_trial = false;
      retire(batch[i].references.witness);
      if (verdicts[i] == Verdict::freed) retire(batch[i].references.object);
    }
  }
  std::erase_if(tracked_, [](const Tracked& tracked) { return tracked.references.object == nullptr; });
}

jweak LiveObjects::take_spent() {
  const std::lock_guard lock(mutex_);
  if (spent_.empty()) return nullptr;
  jweak reference = spent_.back();
  spent_.pop_back();
  return reference;
}

void LiveObjects::retire(jweak& reference) {
  if (reference != nullptr) spent_.push_back(std::exchange(reference, nullptr));
}

}  // namespace hotseam::agent
