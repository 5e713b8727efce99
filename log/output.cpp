#include "log/output.hpp"

#include <climits>

#include "base/text.hpp"

namespace hotseam::xlog {

void Output::offer(const Event& event) {
  Queued queued{event, sizeof(Queued)};
  std::erase_if(queued.event.lines, [&](const Event::Line& line) { return line.level > spec_.levels[event.tag_set]; });
  const size_t count = queued.event.lines.size();
  if (count == 0) return;
  for (const Event::Line& line : queued.event.lines) queued.bytes += sizeof line + line.text.size();

  const std::lock_guard lock(queue_mutex_);
  if (is_closed_) return;
  if (!queue_.empty() && queued_bytes_ + queued.bytes > kQueueBytes) {
    queue_.back().dropped_after += count;
    dropped_ += count;
    return;
  }
  queue_.push_back(std::move(queued));
  queued_bytes_ += queue_.back().bytes;
  unwritten_lines_ += count;
  g_unwritten_lines += count;
  has_events_.notify_one();
}

bool Output::wait_for_events() {
  std::unique_lock lock(queue_mutex_);
  has_events_.wait(lock, [&] { return is_closed_ || !queue_.empty(); });
  return !is_closed_;
}

void Output::keep_reachable() {
  const std::unique_lock writing(write_mutex_, std::try_to_lock);
  if (writing) file_.keep_reachable();
}

void Output::close() {
  const std::lock_guard lock(queue_mutex_);
  is_closed_ = true;
  queue_.clear();
  g_unwritten_lines -= std::exchange(unwritten_lines_, 0);
  has_events_.notify_one();
}

// Events that wait go out together, as many as a pipe takes in one piece.
void Output::write_queued() {
  const std::lock_guard writing(write_mutex_);
  std::string text;
  size_t count = 0;
  for (std::unique_lock lock(queue_mutex_); !queue_.empty();) {
    const Queued queued = std::move(queue_.front());
    queue_.pop_front();
    queued_bytes_ -= queued.bytes;
    const bool next_fits = !queue_.empty() && text.size() + queued.bytes + queue_.front().bytes < PIPE_BUF;
    lock.unlock();
    count += queued.event.lines.size();
    bool is_written = true;
    try {
      append(text, queued.event, text.empty());
      is_written = !next_fits || queued.dropped_after != 0 || file_.would_rotate(text.size());
      if (is_written) write(text, count);
      unreported_drops_ += queued.dropped_after;
      if (is_written && unreported_drops_ != 0) {
        append(text, Event("logging"), true);
        write(text, 0);
      }
    } catch (const std::bad_alloc&) {
      is_written = true;
      text.clear();
      dropped_ += count;
      unreported_drops_ += count;
    }
    lock.lock();
    if (is_closed_) return;
    if (!is_written) continue;
    unwritten_lines_ -= count;
    g_unwritten_lines -= std::exchange(count, 0);
  }
}

// A gap is reported where it is, whatever the output selects.
void Output::append(std::string& text, const Event& event, bool follows_gap) {
  if (follows_gap && unreported_drops_ != 0) {
    text += decorator_.prefix(event.origin, Level::warning, "logging") + std::to_string(unreported_drops_) +
            " lines were dropped here, because this output was too slow or full\n";
  }
  for (const Event::Line& line : event.lines) {
    text.append(decorator_.prefix(event.origin, line.level, kTagSets[event.tag_set].name))
        .append(printable(line.text)) += '\n';
  }
}

void Output::write(std::string& text, size_t line_count) {
  if (file_.write(text)) {
    unreported_drops_ = 0;
  } else {
    dropped_ += line_count;
    unreported_drops_ += line_count;
  }
  text.clear();
}

}  // namespace hotseam::xlog
