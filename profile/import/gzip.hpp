#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace hotseam::input {

inline bool is_gzip(std::string_view bytes) {
  return bytes.starts_with("\x1f\x8b");
}

// Any file may unpack to `always` bytes, and to `ratio` times its size if that is more, but none to more than `most`.
struct UnpackLimit {
  size_t always = size_t{32} << 20;
  size_t ratio = 400;
  size_t most = size_t{4} << 30;
};

// A packed recording takes some 25 times its unpacked size in memory. Real ones shrink less than tenfold.
constexpr UnpackLimit kRecordingUnpackLimit{.always = size_t{4} << 20, .ratio = 50};

// Each distinct frame takes some 100 bytes of memory. Real files have at most two of them for each packed byte.
constexpr uint64_t most_frames_in(size_t packed_size) {
  return std::max<uint64_t>(1'000'000, 8 * uint64_t{packed_size});
}

// The first `size` bytes of the contents, or as many as there are.
std::string gunzip_start(std::string_view packed, size_t size);

struct Unpacked {
  std::string bytes;
  bool is_cut_short = false;
};

// Unpacks all members of the file. An error completes the sentence "FILE ...".
Result<Unpacked> gunzip(std::string_view packed, const UnpackLimit& limit = {});

}  // namespace hotseam::input
