// The writer's side of wall-clock time. The rounds tell in which intervals a thread stood still or ran, and its stacks
// arrive apart from that: before the intervals if it stood still, and after them if it ran.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "agent/record/thread_names.hpp"
#include "agent/signal/messages.hpp"

namespace hotseam::agent {

class WallSamples {
 public:
  // Intervals that follow one another.
  struct Intervals {
    uint64_t end_ns = 0;  // CLOCK_MONOTONIC
    uint64_t duration_ns = 0;
    uint32_t count = 0;
    bool is_running = false;
    bool lacks_core = false;

    // False if `later` does not follow at once, or is too much for one sample.
    bool join(const Intervals& later);
  };
  // Writes a wall sample with the stack of a message, and its state unless the thread was running.
  using Write = std::function<void(std::string_view message, const Intervals& intervals)>;

  WallSamples(recording::Writer& writer, ThreadNames& names, Write write)
      : writer_(writer), names_(names), write_(std::move(write)) {}

  void add(const RoundMessage& round, std::span<const uint32_t> tids);
  void keep_still_stack(uint32_t tid, std::string_view message);
  void add_running_stack(uint32_t tid, std::string_view message, RunningStack kind);

  // Ends the thread's present sample, so that its later time gets a new one, as it must after a rename.
  void end_sample(uint32_t tid);
  void end_thread(uint32_t tid);
  // Writes the time of all threads that are not running. Running time that has waited long for a stack is written
  // without one. With `all`, so is all running time but each thread's latest interval.
  void flush(uint64_t now_ns, bool all);

 private:
  struct Thread {
    std::string still_stack;
    Intervals unwritten;             // at that stack
    Intervals written;               // of the thread's last wall sample, if that has this stack
    uint32_t file = 0;               // which has that sample
    std::vector<Intervals> running;  // with no stack yet
    std::vector<Intervals> late;     // running time that has only `late_stack` yet
    std::string late_stack;
  };

  // True if that only lengthens the thread's last sample, which the caller must then tell the writer.
  bool write_still(Thread& thread);
  void end_sample(uint32_t tid, Thread& thread);
  void write_running(uint32_t tid, Thread& thread, std::vector<Intervals>& list, std::string_view message);
  void write_late(uint32_t tid, Thread& thread) { write_running(tid, thread, thread.late, thread.late_stack); }
  void write_without_stack(uint32_t tid, Thread& thread, bool spares_latest);

  recording::Writer& writer_;
  ThreadNames& names_;
  Write write_;
  std::unordered_map<uint32_t, Thread> threads_;
};

}  // namespace hotseam::agent
