#pragma once

#include <deque>
#include <string>
#include <unordered_map>

#include "agent/signal/messages.hpp"
#include "recording/writer.hpp"

namespace hotseam::agent {

// Tracks which thread has each tid and what it is called. Only threads and names that have samples are written.
class ThreadNames {
 public:
  explicit ThreadNames(recording::Writer& writer);

  void apply(uint32_t tid, ThreadUpdate update, std::string_view name);
  // The recording's number for the thread that has this tid now. Its next sample has its present name.
  uint64_t number_of(uint32_t tid);
  std::string_view name_of(uint32_t tid) const;

 private:
  enum class Source : uint8_t {
    none,
    inherited,  // the kernel's name of its creator
    kernel,
    vm,
    ended_java,  // it is no longer a Java thread
  };

  struct Thread {
    uint64_t number = 0;  // 0 until it has a sample
    uint64_t first_sample_ns = 0;
    uint32_t file = 0;  // the latest that defines it
    Source source = Source::none;
    bool was_renamed = false;  // in that file, or in one before
    bool ran_long_unnamed = false;
    bool has_unwritten_name = false;
    bool has_ended = false;
    std::string name;
    std::string inherited_name;
    std::string first_java_name;
  };

  void apply_kernel_name(uint32_t tid, Thread& thread, std::string_view name);
  void set_name(uint32_t tid, Thread& thread, std::string_view name, bool corrects);
  void end(uint32_t tid);

  recording::Writer& writer_;
  std::string process_name_;
  std::unordered_map<uint32_t, Thread> threads_;
  std::deque<uint32_t> ended_;  // the latest, whose last samples may be on their way
  uint64_t count_ = 0;
};

// What follows a ThreadMessage, without the padding of a kernel's name.
std::string_view name_in_update(ThreadUpdate update, std::string_view bytes);

// Empty if the thread has gone.
std::string read_kernel_name(int tid);

}  // namespace hotseam::agent
