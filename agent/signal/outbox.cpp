#include "agent/signal/outbox.hpp"

#include <linux/futex.h>

#include "agent/signal/thread_clock.hpp"

namespace hotseam::agent {

using unwind::system_call;

namespace {

// Not memcpy, which a preloaded library may have replaced. Most parts are too short to be worth a string instruction.
void copy_own(char* to, const char* from, size_t size) {
  constexpr size_t kStep = 8;
  constexpr size_t kLongestByWords = 256;
  if (size > kLongestByWords) {
    hotseam_guarded_copy(to, reinterpret_cast<unwind::Address>(from), 0, size);
    return;
  }
  size_t done = 0;
  for (; done + kStep <= size; done += kStep) {
    __builtin_memcpy(to + done, from + done, kStep);
    asm("" : "+r"(done));  // or the compiler would call memcpy for the loop
  }
  for (; done < size; ++done) *static_cast<volatile char*>(to + done) = from[done];
}

[[gnu::noinline]] void copy_labels(char* to, SampleLabels labels) {
  for (const auto& [key, text, number] : labels) {
    const LabelMessage head{number, static_cast<uint32_t>(key.size()), static_cast<uint32_t>(text.size())};
    for (const std::string_view bytes : {{reinterpret_cast<const char*>(&head), sizeof head}, key, text}) {
      copy_own(to, bytes.data(), bytes.size());
      to += bytes.size();
    }
  }
}

}  // namespace

Outbox::Outcome Outbox::send(MessageType type, std::initializer_list<Part> parts, const unwind::ProcessMemory* memory,
                             SampleLabels labels) {
  size_t size = encoded_size(labels);
  for (const Part& part : parts) size += part.size;
  void* record = ring_.reserve(size);
  if (record == nullptr || ring_.is_half_full()) wake_reader();
  if (record == nullptr) return Outcome::full;

  auto* to = static_cast<char*>(record);
  for (const Part& part : parts) {
    if (part.size == 0) continue;
    if (!part.may_fault) {
      copy_own(to, reinterpret_cast<const char*>(part.address), part.size);
    } else if (memory == nullptr || !memory->copy(part.address, to, part.size)) {
      recording::Ring::abandon(record, size);
      return Outcome::unreadable;
    }
    to += part.size;
  }
  if (!labels.empty()) copy_labels(to, labels);
  recording::Ring::commit(record, size, static_cast<uint32_t>(type));
  return Outcome::sent;
}

void Outbox::send_thread_update(int tid, ThreadUpdate update, const char* name, size_t size, uint64_t stamp) {
  const ThreadMessage message{static_cast<uint32_t>(tid), update};
  uint64_t hash = mix(message.tid, static_cast<uint64_t>(update));
  for (size_t i = 0; i < size; ++i) hash = mix(hash, static_cast<uint8_t>(name[i]));
  LastUpdate& last = last_updates_[message.tid % last_updates_.size()];
  const bool is_known = (update == ThreadUpdate::vm_name || update == ThreadUpdate::kernel_name) && last.hash == hash;
  const bool is_sent = is_known || send(MessageType::thread, {head(message), bytes(name, size)}) == Outcome::sent;
  last.hash.store(is_sent ? hash : 0, std::memory_order_relaxed);
  last.stamp.store(is_sent && stamp != 0 ? stamp ^ tid : 0, std::memory_order_relaxed);
}

void Outbox::forget_thread_updates() {
  for (LastUpdate& last : last_updates_) last.hash = last.stamp = 0;
}

void Outbox::wake_reader() {
  if (reader_is_wanted_.exchange(1) == 0) system_call(SYS_futex, &reader_is_wanted_, FUTEX_WAKE_PRIVATE, 1);
}

void Outbox::wait(uint64_t timeout_ns) {
  const timespec timeout = timespec_of(timeout_ns);
  system_call(SYS_futex, &reader_is_wanted_, FUTEX_WAIT_PRIVATE, 0, &timeout);
  reader_is_wanted_ = 0;
}

}  // namespace hotseam::agent
