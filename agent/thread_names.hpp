#pragma once

#include <string>
#include <unordered_map>

#include "agent/messages.hpp"
#include "recording/writer.hpp"

namespace hotseam::agent {

// Follows which thread has each tid and what it is called, and defines those that have samples.
class ThreadNames {
 public:
  explicit ThreadNames(recording::Writer& writer) : writer_(writer) {}

  void hear(uint32_t tid, ThreadNews news, std::string_view name);
  // The recording's number for the thread that has this tid now.
  uint64_t number_of(uint32_t tid);
  std::string_view name_of(uint32_t tid) { return threads_[tid].name; }

 private:
  struct Thread {
    uint64_t number = 0;  // 0 until it has a sample
    uint32_t file = 0;    // the latest that defines it
    std::string name;
    ThreadNews named_by = ThreadNews::started;
  };

  recording::Writer& writer_;
  std::unordered_map<uint32_t, Thread> threads_;
  uint64_t count_ = 0;
};

}  // namespace hotseam::agent
