#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace hotseam::output::input {

inline bool is_gzip(std::string_view bytes) {
  return bytes.starts_with("\x1f\x8b");
}

// Any file may unpack to `always` bytes, and to `ratio` times its size if that is more, but none to more than `most`.
struct UnpackLimit {
  size_t always = size_t{256} << 20;
  size_t ratio = 400;
  size_t most = size_t{4} << 30;
};

struct Unpacked {
  std::string bytes;
  bool is_cut_short = false;
};

// Of all members. An error completes the sentence "FILE ...".
Result<Unpacked> gunzip(std::string_view packed, const UnpackLimit& limit = {});

}  // namespace hotseam::output::input
