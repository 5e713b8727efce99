#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "log/event.hpp"
#include "log/log_file.hpp"

namespace hotseam::xlog {

// One place that lines go to, with a bounded queue before it. No lock that `offer` takes is held during a write.
class Output {
 public:
  static constexpr size_t kQueueBytes = 2 << 20;

  Output(OutputSpec spec, LogFile file, uint64_t start_ns)
      : spec_(std::move(spec)), file_(std::move(file)), decorator_(spec_.decorators, start_ns) {}

  // Queues the lines that this output selects, or drops them all.
  void offer(const Event& event);

  // False once it is closed.
  bool wait_for_events();
  // Writes until the queue is empty.
  void write_queued();
  // Drops what is still queued, and takes no more.
  void close();

  const OutputSpec& spec() const { return spec_; }
  std::string path() const { return file_.path(); }
  // Does nothing during a write, which sees to that itself.
  void keep_reachable();
  // For want of room in the queue, or because a write failed.
  uint64_t dropped_lines() const { return dropped_; }

 private:
  struct Queued {
    Event event;
    size_t bytes;
    uint64_t dropped_after = 0;
  };

  void append(std::string& text, const Event& event, bool follows_gap);
  void write(std::string& text, size_t line_count);

  const OutputSpec spec_;
  std::atomic<uint64_t> dropped_{0};

  std::mutex queue_mutex_;
  std::condition_variable has_events_;
  std::deque<Queued> queue_;
  size_t queued_bytes_ = 0;
  size_t unwritten_lines_ = 0;  // our part of g_unwritten_lines
  bool is_closed_ = false;

  std::mutex write_mutex_;
  LogFile file_;
  LineDecorator decorator_;
  uint64_t unreported_drops_ = 0;
};

}  // namespace hotseam::xlog
