// The bytes of a copied stack. Most of its words are 0, and the others point into that stack or into code.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "base/int_codec.hpp"

namespace hotseam::recording {

// What stands for a word is 0 for 0, `kFarWord` before a step from the last far word, or else `kFirstOffset` plus how
// far above the start of the copy it points.
constexpr uint64_t kFarWord = 1;
constexpr uint64_t kFirstOffset = 2;

inline void put_stack_words(IntWriter& out, std::string_view bytes, uint64_t copied_from) {
  constexpr uint64_t kLargestOffset = uint64_t{1} << 20;
  uint64_t last_far = 0;
  out.put(bytes.size() / sizeof(uint64_t));
  for (; bytes.size() >= sizeof(uint64_t); bytes.remove_prefix(sizeof(uint64_t))) {
    const auto word = ByteReader(bytes).fixed<uint64_t>();
    if (word == 0) {
      out.put(0);
    } else if (word - copied_from <= kLargestOffset) {
      out.put(word - copied_from + kFirstOffset);
    } else {
      out.put(kFarWord);
      out.put_signed(static_cast<int64_t>(word - std::exchange(last_far, word)));
    }
  }
  out.put_bytes(bytes);
}

inline std::string get_stack_words(IntReader& in, uint64_t copied_from) {
  uint64_t last_far = 0;
  std::string bytes(in.get_count() * sizeof(uint64_t), '\0');
  for (size_t at = 0; at < bytes.size(); at += sizeof(uint64_t)) {
    const uint64_t stored = in.get();
    if (stored == 0) continue;
    if (stored == kFarWord) last_far += in.get_signed();
    const uint64_t word = stored == kFarWord ? last_far : copied_from + stored - kFirstOffset;
    std::memcpy(&bytes[at], &word, sizeof word);
  }
  bytes += in.get_bytes();
  return bytes;
}

}  // namespace hotseam::recording
