#include "base/xlog/output.hpp"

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

void Output::close() {
  const std::lock_guard lock(queue_mutex_);
  is_closed_ = true;
  queue_.clear();
  g_unwritten_lines -= std::exchange(unwritten_lines_, 0);
  has_events_.notify_one();
}

void Output::write_queued() {
  const std::lock_guard writing(write_mutex_);
  for (std::unique_lock lock(queue_mutex_); !queue_.empty();) {
    const Queued queued = std::move(queue_.front());
    queue_.pop_front();
    queued_bytes_ -= queued.bytes;
    lock.unlock();
    const size_t count = queued.event.lines.size();
    try {
      write(queued.event);
      unreported_drops_ += queued.dropped_after;
      if (unreported_drops_ != 0) write(Event("logging"));
    } catch (const std::bad_alloc&) {
      dropped_ += count;
      unreported_drops_ += count;
    }
    lock.lock();
    if (is_closed_) return;
    unwritten_lines_ -= count;
    g_unwritten_lines -= count;
  }
}

// A gap is reported where it is, whatever the output selects.
void Output::write(const Event& event) {
  std::string text;
  if (unreported_drops_ != 0) {
    text = decorator_.prefix(event.origin, Level::warning, "logging") + std::to_string(unreported_drops_) +
           " lines were dropped here, because this output was too slow or full\n";
  }
  for (const Event::Line& line : event.lines) {
    text += decorator_.prefix(event.origin, line.level, kTagSets[event.tag_set].name) + printable(line.text) + "\n";
  }
  if (file_.write(text)) {
    unreported_drops_ = 0;
  } else {
    dropped_ += event.lines.size();
    unreported_drops_ += event.lines.size();
  }
}

}  // namespace hotseam::xlog
