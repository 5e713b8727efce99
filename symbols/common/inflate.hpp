#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace hotseam::symbols {

enum class DeflateFormat : uint8_t { zlib, gzip };

struct Inflated {
  enum class End : uint8_t { whole, cut_short, damaged, over_limit };
  End end = End::whole;
  size_t size = 0;
};

// Inflates a zlib stream, or all members of a gzip file, into at most `limit` bytes at `out`. If `out` is null, the
// bytes are only counted. `on_read` is given each part of `packed` that is no longer needed.
Inflated inflate_bounded(DeflateFormat format, std::string_view packed, char* out, size_t limit,
                         const std::function<void(std::string_view)>& on_read = {});

}  // namespace hotseam::symbols
