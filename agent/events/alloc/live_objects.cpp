#include "agent/events/alloc/live_objects.hpp"

#include <algorithm>
#include <utility>

#include "recording/format.hpp"

namespace hotseam::agent {
namespace {

bool is_gone(const unwind::ProcessMemory& memory, jweak reference) {
  return reference == nullptr || hotspot::is_cleared(memory, reinterpret_cast<unwind::Address>(reference));
}

bool send_keys(Outbox& outbox, MessageType type, const std::vector<uint64_t>& keys) {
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
    retire(tracked.references.marker);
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

LiveObjects::Change LiveObjects::change_of(const unwind::ProcessMemory& memory, const Tracked& tracked,
                                           uint32_t full_collections) const {
  // The marker is read first, since a collection may be clearing both just now.
  const bool was_collected_since = tracked.awaits_collection && is_gone(memory, tracked.references.marker);
  if (is_gone(memory, tracked.references.object)) return Change::freed;
  // Only a marking cycle frees humongous objects. So one has run if a later humongous object is gone.
  const bool was_marked = tracked.full_collections != full_collections || tracked.key < last_freed_humongous_;
  return was_collected_since && (!tracked.is_humongous || was_marked) ? Change::survived : Change::none;
}

void LiveObjects::review(const unwind::ProcessMemory& memory, Outbox& outbox) {
  constexpr size_t kBatch = 512;
  const std::lock_guard lock(mutex_);
  const uint32_t full_collections = full_collections_of(memory, humongous_);
  std::array<Change, kBatch> changes{};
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
      changes[i] = change_of(memory, batch[i], full_collections);
      if (changes[i] != Change::none) (changes[i] == Change::freed ? freed : survived).push_back(batch[i].key);
    }
    if (!send_keys(outbox, MessageType::freed, freed) || !send_keys(outbox, MessageType::survived, survived)) break;
    for (size_t i = 0; i < batch.size(); ++i) {
      if (changes[i] == Change::none) continue;
      batch[i].awaits_collection = false;
      retire(batch[i].references.marker);
      if (changes[i] == Change::freed) retire(batch[i].references.object);
    }
  }
  std::erase_if(tracked_, [](const Tracked& tracked) { return tracked.references.object == nullptr; });
}

jweak LiveObjects::take_unused() {
  const std::lock_guard lock(mutex_);
  if (unused_.empty()) return nullptr;
  jweak reference = unused_.back();
  unused_.pop_back();
  return reference;
}

void LiveObjects::retire(jweak& reference) {
  if (reference != nullptr) unused_.push_back(std::exchange(reference, nullptr));
}

}  // namespace hotseam::agent
