#pragma once

#include <atomic>
#include <initializer_list>
#include <span>

#include "agent/signal/messages.hpp"
#include "recording/ring.hpp"
#include "unwind/process_memory.hpp"

namespace hotseam::agent {

// The way from any thread, in a signal handler or not, to the thread that writes the recording.
class Outbox {
 public:
  explicit Outbox(std::span<uint64_t> ring_words) : ring_(ring_words) {}

  struct Part {
    unwind::Address address;
    size_t size;
    bool may_fault;  // it is in the JVM's or the application's memory
  };
  static Part bytes(const void* data, size_t size) { return {reinterpret_cast<unwind::Address>(data), size, false}; }
  template <class Head>
  static Part head(const Head& head) {
    return bytes(&head, sizeof head);
  }
  static Part foreign(unwind::TextRef text) { return {text.address, text.size, true}; }

  enum class Outcome : uint8_t { sent, full, unreadable };
  // `memory` is needed only for parts that may fault.
  Outcome send(MessageType type, std::initializer_list<Part> parts, const unwind::ProcessMemory* memory = nullptr);
  // A name that repeats the last news of its thread is left out, so each sample may offer it.
  void send_thread_news(int tid, ThreadNews news, const char* name = nullptr, size_t size = 0);
  void forget_thread_news();

  void wake_reader();
  // For the reader: sleeps until the ring is half full, or somebody wakes it.
  void wait(uint64_t timeout_ns);
  recording::Ring& ring() { return ring_; }

 private:
  recording::Ring ring_;
  std::atomic<uint32_t> reader_is_wanted_{0};
  std::array<std::atomic<uint64_t>, 4096> last_news_{};  // a hash, by the low bits of the tid
};

}  // namespace hotseam::agent
