#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>

namespace hotseam::symbols {

// Inflated units on their way from the thread that inflates to those that decode.
class UnitQueue {
 public:
  struct Item {
    uint64_t unit;
    std::string bytes;
  };

  // Never waits. If too much is queued, gives the oldest item back for the caller to decode.
  std::optional<Item> push(Item item) {
    const std::lock_guard lock(mutex_);
    bytes_ += item.bytes.size();
    items_.push_back(std::move(item));
    changed_.notify_one();
    return bytes_ > kMostBytes ? take() : std::nullopt;
  }

  // Waits for an item. Nothing once the queue is closed and empty.
  std::optional<Item> pop() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_closed_ || !items_.empty(); });
    return take();
  }

  void close() {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
    changed_.notify_all();
  }

 private:
  static constexpr size_t kMostBytes = size_t{12} << 20;

  std::optional<Item> take() {
    if (items_.empty()) return std::nullopt;
    Item item = std::move(items_.front());
    items_.pop_front();
    bytes_ -= item.bytes.size();
    return item;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Item> items_;
  size_t bytes_ = 0;
  bool is_closed_ = false;
};

}  // namespace hotseam::symbols
