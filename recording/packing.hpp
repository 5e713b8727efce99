// The short forms of texts and of steps between sites. Both take bounded memory and a few steps a byte in the writer.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/int_codec.hpp"
#include "base/lossy_cache.hpp"

namespace hotseam::recording {

// A call site mostly calls what it called last time. So the step that last followed a site trades places with 0, which
// takes one bit. The writer and the reader each keep one of these.
class StepGuesses {
 public:
  int64_t pack(uint64_t caller, int64_t step) { return traded(step, std::exchange(guess_for(caller), cut(step))); }

  int64_t unpack(uint64_t caller, int64_t packed) {
    const int64_t step = traded(packed, guess_for(caller));
    guess_for(caller) = cut(step);
    return step;
  }

 private:
  static constexpr size_t kSlots = 16384;

  static int32_t cut(int64_t step) { return static_cast<int32_t>(step); }
  static int64_t traded(int64_t value, int64_t guess) {
    if (value == guess) return 0;
    return value == 0 ? guess : value;
  }
  int32_t& guess_for(uint64_t caller) {
    const size_t slot = caller % kSlots;
    if (slot >= guesses_.size()) guesses_.resize(std::bit_ceil(slot + 1));
    return guesses_[slot];
  }

  std::vector<int32_t> guesses_;
};

// Bounds how much a few bytes of a file can make a reader allocate.
constexpr size_t kLongestCopy = 128;

// Names repeat their packages, classes and types, so a text is written as new bytes and copies from earlier texts.
class TextPacker {
 public:
  void put(IntWriter& out, std::string_view text) {
    if (history_.size() > 2 * kWindow) {
      history_start_ += history_.size() - kWindow;
      history_.erase(0, history_.size() - kWindow);
    }
    size_t unwritten = history_.size();
    history_ += text;
    for (size_t at = unwritten; at + kShortestCopy <= history_.size(); ++at) {
      const size_t distance = note(at);
      if (distance == 0 || distance > at) continue;
      const std::string_view wanted = std::string_view(history_).substr(at, kLongestCopy);
      const size_t length =
          std::mismatch(wanted.begin(), wanted.end(), wanted.data() - distance).first - wanted.begin();
      if (length < kShortestCopy) continue;
      out.put_bytes(std::string_view(history_).substr(unwritten, at - unwritten));
      out.put(length);
      out.put(distance);
      unwritten = at + length;
      at = unwritten - 1;
    }
    out.put_bytes(std::string_view(history_).substr(unwritten));
    out.put(0);
  }

 private:
  static constexpr size_t kWindow = 16384;
  static constexpr size_t kShortestCopy = 6;

  // How far back the bytes at `at` were last seen. It is only a hint, since hashes collide and positions wrap.
  uint16_t note(size_t at) {
    uint64_t bytes = 0;
    std::memcpy(&bytes, &history_[at], kShortestCopy);
    const auto position = static_cast<uint16_t>(history_start_ + at);
    return position - std::exchange(last_seen_[(mix(0, bytes) >> 32) % kWindow], position);
  }

  std::string history_;
  size_t history_start_ = 0;
  std::vector<uint16_t> last_seen_ = std::vector<uint16_t>(kWindow);
};

// How many more bytes of text a file may make its reader copy, since a long text can be named any number of times.
class TextBudget {
 public:
  explicit TextBudget(size_t file_size) : left_((uint64_t{256} << 20) + uint64_t{32} * file_size) {}

  bool spend(size_t size) {
    is_spent_ = is_spent_ || size > left_;
    if (!is_spent_) left_ -= size;
    return !is_spent_;
  }
  bool is_spent() const { return is_spent_; }

 private:
  uint64_t left_;
  bool is_spent_ = false;
};

// Reads and keeps a series of texts.
class TextList {
 public:
  void read_next(IntReader& in) {
    all_ += in.get_bytes();
    for (uint64_t length = 0; (length = in.get()) != 0; all_ += in.get_bytes()) {
      const uint64_t distance = in.get();
      if (length > kLongestCopy || distance - 1 >= all_.size()) in.fail();
      for (; length > 0 && in.ok(); --length) all_ += all_[all_.size() - distance];
    }
    ends_.push_back(all_.size());
  }

  size_t count() const { return ends_.size() - 1; }

  // They are numbered from 1.
  std::string text(IntReader& in, uint64_t number, TextBudget& budget) const {
    if (number - 1 >= count() || !budget.spend(ends_[number] - ends_[number - 1])) in.fail();
    return in.ok() ? all_.substr(ends_[number - 1], ends_[number] - ends_[number - 1]) : std::string();
  }

 private:
  std::string all_;
  std::vector<size_t> ends_{0};
};

}  // namespace hotseam::recording
