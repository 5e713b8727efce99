// Chooses which allocations to sample, for the Java heap and for native memory.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>

namespace hotseam::agent {

// A plain variable on which a data race is not undefined behaviour.
template <class T>
class Relaxed {
 public:
  T get() const { return value_.load(std::memory_order_relaxed); }
  void set(T value) { value_.store(value, std::memory_order_relaxed); }

 private:
  std::atomic<T> value_;
};

// Where each new thread has its first point, as a fraction of 2^64. Steps of the golden ratio spread evenly, so many
// short threads get their share of the samples with much less noise than chance would give.
class FirstPoints {
 public:
  void seed(uint64_t random) { next_ = random * kGoldenRatio; }
  uint64_t next() { return next_.fetch_add(kGoldenRatio, std::memory_order_relaxed); }

  static constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

 private:
  std::atomic<uint64_t> next_ = 0;
};

// The bytes that one thread allocates are cut into intervals, and each interval has one point at a random byte. An
// allocation stands for as many intervals as it holds points, which is unbiased for any sequence of sizes. One that is
// as large as the interval is always sampled, stands for itself and uses up no points, so it adds no noise to the rest.
class SamplePoints {
 public:
  // An interval of 0 samples every allocation.
  void start(uint64_t interval, uint64_t first_point) {
    interval_.set(interval);
    random_state_.set(mixed(first_point));
    place_point(0, first_point);
  }

  // So many bytes can be allocated, in pieces of any size, with no sample.
  uint64_t bytes_without_sample() const {
    return std::min(before_point_.get(), std::max<uint64_t>(interval_.get(), 1) - 1);
  }

  // Counts an allocation that is not to be sampled. If it is false, nothing has changed and `count` must follow.
  bool passes(uint64_t size) {
    const uint64_t left = before_point_.get();
    if (size > left || size >= interval_.get()) return false;
    before_point_.set(left - size);
    return true;
  }

  // Counts an allocation. If it is to be sampled, gives the bytes that it stands for.
  std::optional<uint64_t> count(uint64_t size) {
    const uint64_t interval = interval_.get();
    if (size >= interval) return size;
    const uint64_t points = skip(size);
    return points != 0 ? std::optional(points * interval) : std::nullopt;
  }

  // Counts bytes whose allocations were not seen, and gives the number of points among them.
  uint64_t skip(uint64_t bytes) {
    const uint64_t interval = std::max<uint64_t>(interval_.get(), 1);
    uint64_t points = 0;
    while (bytes > before_point_.get()) {
      bytes -= before_point_.get();
      const uint64_t rest = std::max<uint64_t>(after_point_.get(), 1);
      const uint64_t whole_intervals = bytes > rest ? (bytes - rest) / interval : 0;
      bytes -= whole_intervals * interval;
      points += 1 + whole_intervals;
      place_point(rest, next_random());
    }
    before_point_.set(before_point_.get() - bytes);
    return points;
  }

  uint64_t next_random() {
    random_state_.set(random_state_.get() + FirstPoints::kGoldenRatio);
    return mixed(random_state_.get());
  }

 private:
  static uint64_t mixed(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  void place_point(uint64_t before_interval, uint64_t fraction) {
    const uint64_t interval = interval_.get();
    const auto offset = static_cast<uint64_t>(static_cast<__uint128_t>(fraction) * interval >> 64);
    before_point_.set(before_interval + offset);
    after_point_.set(interval - offset);
  }

  Relaxed<uint64_t> before_point_;
  Relaxed<uint64_t> interval_;
  Relaxed<uint64_t> after_point_;  // from the point to the end of its interval
  Relaxed<uint64_t> random_state_;
};

}  // namespace hotseam::agent
