#pragma once

#include <atomic>
#include <initializer_list>
#include <span>
#include <string_view>

#include "agent/signal/messages.hpp"
#include "recording/ring.hpp"
#include "unwind/process_memory.hpp"

namespace hotseam::agent {

// A key with a text, a number or both, which an event source attaches to a sample. Reading the texts must not fault.
struct SampleLabel {
  std::string_view key;
  std::string_view text;
  uint64_t number = 0;
};
// A label with this key is the SpanSnapshot of the sample.
constexpr std::string_view kSpansKey;
using SampleLabels = std::span<const SampleLabel>;

// The bytes that they take in a message.
inline uint32_t encoded_size(SampleLabels labels) {
  size_t size = 0;
  for (const SampleLabel& label : labels) size += sizeof(LabelMessage) + label.key.size() + label.text.size();
  return static_cast<uint32_t>(size);
}

// Carries messages from any thread, in a signal handler or not, to the thread that writes the recording.
class Outbox {
 public:
  explicit Outbox(std::span<uint64_t> ring_words) : ring_(ring_words) {}

  struct Part {
    unwind::Address address;
    size_t size;
    bool may_fault;  // it is in the JVM's or the application's memory
  };
  static Part bytes(const void* data, size_t size) { return {reinterpret_cast<unwind::Address>(data), size, false}; }
  static Part text(std::string_view text) { return bytes(text.data(), text.size()); }
  template <class Head>
  static Part head(const Head& head) {
    return bytes(&head, sizeof head);
  }
  static Part foreign(unwind::TextRef text) { return {text.address, text.size, true}; }

  enum class Outcome : uint8_t { sent, full, unreadable };
  // `memory` is needed only for parts that may fault.
  Outcome send(MessageType type, std::initializer_list<Part> parts, const unwind::ProcessMemory* memory = nullptr,
               SampleLabels labels = {});
  // For a sample. The labels follow the parts.
  bool send_sample(std::initializer_list<Part> parts, SampleLabels labels = {}) {
    return send(MessageType::sample, parts, nullptr, labels) == Outcome::sent;
  }
  // A name that has not changed is not sent again, so this is cheap to call for each sample.
  // A `stamp` stands for the name, so that the next sample need not read it.
  void send_thread_update(int tid, ThreadUpdate update, const char* name = nullptr, size_t size = 0,
                          uint64_t stamp = 0);
  bool is_last_update(int tid, uint64_t stamp) const {
    return stamp != 0 && last_updates_[tid % last_updates_.size()].stamp == (stamp ^ tid);
  }
  void forget_thread_updates();

  void wake_reader();
  // For the reader: sleeps until the ring is half full, or somebody wakes it.
  void wait(uint64_t timeout_ns);
  recording::Ring& ring() { return ring_; }

 private:
  struct LastUpdate {
    std::atomic<uint64_t> hash, stamp;
  };

  recording::Ring ring_;
  std::atomic<uint32_t> reader_is_wanted_{0};
  std::array<LastUpdate, 4096> last_updates_{};  // by the low bits of the tid
};

}  // namespace hotseam::agent
