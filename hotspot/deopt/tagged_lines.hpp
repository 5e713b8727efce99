// Writes lines into a fixed room. Each starts with a tag byte, and is written whole or not at all.
#pragma once

#include <algorithm>
#include <span>

#include "hotspot/deopt/java_numbers.hpp"
#include "hotspot/layout/vm_layout.hpp"

namespace hotseam::hotspot {

template <Memory M>
class TaggedLines {
 public:
  // The last `reserved` bytes are kept for `add_last_words`.
  TaggedLines(const M& memory, std::span<char> room, size_t reserved)
      : memory_(memory), room_(room), limit_(room.size() - std::min(reserved, room.size())) {}

  size_t size() const { return whole_; }
  bool is_full() const { return is_full_; }

  TaggedLines& operator<<(std::string_view text) {
    if (char* place = claim(text.size())) text.copy(place, text.size());
    return *this;
  }
  TaggedLines& operator<<(const JavaText& text) { return *this << text.view(); }
  TaggedLines& operator<<(int64_t number) { return *this << JavaText('J', number); }

  // A name in a class file may hold a line feed, which must not start a line.
  TaggedLines& operator<<(TextRef text) {
    char* place = claim(text.size);
    if (place == nullptr || text.size == 0) return *this;
    if (!memory_.copy(text.address, place, text.size)) std::fill_n(place, text.size, '?');
    std::replace(place, place + text.size, '\n', '?');
    return *this;
  }

  void end_line() {
    *this << "\n";
    if (!is_full_) whole_ = size_;
  }

  void add_last_words(std::string_view line) {
    if (line.size() <= room_.size() - whole_) whole_ += line.copy(room_.data() + whole_, line.size());
  }

 private:
  char* claim(size_t bytes) {
    is_full_ |= bytes > limit_ - size_;
    if (is_full_) return nullptr;
    size_ += bytes;
    return room_.data() + size_ - bytes;
  }

  const M& memory_;
  std::span<char> room_;
  size_t limit_;
  size_t size_ = 0;
  size_t whole_ = 0;
  bool is_full_ = false;
};

}  // namespace hotseam::hotspot
