#include "agent/outbox.hpp"

#include <linux/futex.h>

#include "agent/thread_clock.hpp"

namespace hotseam::agent {

using unwind::system_call;

Outbox::Outcome Outbox::send(MessageType type, std::initializer_list<Part> parts, const unwind::ProcessMemory* memory) {
  size_t size = 0;
  for (const Part& part : parts) size += part.size;
  void* record = ring_.reserve(size);
  if (record == nullptr || ring_.is_half_full()) wake_reader();
  if (record == nullptr) return Outcome::full;

  auto* to = static_cast<char*>(record);
  for (const Part& part : parts) {
    if (part.size == 0) continue;
    if (!part.may_fault) {
      // Not memcpy, which a preloaded library may have replaced.
      hotseam_guarded_copy(to, part.address, 0, part.size);
    } else if (!memory->copy(part.address, to, part.size)) {
      recording::Ring::abandon(record, size);
      return Outcome::unreadable;
    }
    to += part.size;
  }
  recording::Ring::commit(record, size, static_cast<uint32_t>(type));
  return Outcome::sent;
}

void Outbox::send_thread_news(int tid, ThreadNews news, const char* name, size_t size) {
  const ThreadMessage message{static_cast<uint32_t>(tid), news};
  send(MessageType::thread, {head(message), bytes(name, size)});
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
