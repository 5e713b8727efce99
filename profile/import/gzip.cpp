#include "profile/import/gzip.hpp"

#include <fmt/core.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <memory>

#include "base/figures.hpp"

namespace hotseam::input {
namespace {

enum class Inflated : uint8_t { whole, cut_short, damaged, stopped };

// Hands the contents to `take` piece by piece, for as long as that returns true.
template <class Take>
Inflated inflate_members(std::string_view packed, Take take) {
  constexpr size_t kSlice = size_t{1} << 30;  // ISA-L counts in 32 bits
  std::string piece(size_t{256} << 10, '\0');
  const auto state = std::make_unique<inflate_state>();
  while (is_gzip(packed)) {
    isal_inflate_init(state.get());
    state->crc_flag = ISAL_GZIP;
    while (state->block_state != ISAL_BLOCK_FINISH) {
      const size_t offered = std::min(packed.size(), kSlice);
      state->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(packed.data()));
      state->avail_in = offered;
      state->next_out = reinterpret_cast<uint8_t*>(piece.data());
      state->avail_out = piece.size();
      if (isal_inflate(state.get()) < 0) return Inflated::damaged;
      const size_t taken = offered - state->avail_in;
      const size_t written = piece.size() - state->avail_out;
      packed.remove_prefix(taken);
      if (!take(std::string_view(piece).substr(0, written))) return Inflated::stopped;
      if (taken + written == 0 && state->block_state != ISAL_BLOCK_FINISH) return Inflated::cut_short;
    }
  }
  if (packed == "\x1f") return Inflated::cut_short;
  // Tapes and some archivers pad with zeros.
  return packed.find_first_not_of('\0') == std::string_view::npos ? Inflated::whole : Inflated::damaged;
}

}  // namespace

std::string gunzip_start(std::string_view packed) {
  constexpr size_t kEnough = 64;
  std::string start;
  inflate_members(packed,
                  [&](std::string_view piece) { return start.append(piece.substr(0, kEnough)).size() < kEnough; });
  return start;
}

Result<Unpacked> gunzip(std::string_view packed, const UnpackLimit& limit) {
  // The first pass keeps nothing, so a bomb costs no memory.
  const size_t allowed = std::min(limit.most, std::max(limit.always, packed.size() * limit.ratio));
  size_t size = 0;
  const Inflated end =
      inflate_members(packed, [&](std::string_view piece) { return (size += piece.size()) <= allowed; });
  if (end == Inflated::damaged) return Error{"is a damaged gzip file; copy it again, in binary mode"};
  if (end == Inflated::stopped && allowed == limit.most) {
    return Error{"unpacks to more than the limit of " + format_size(limit.most) + "; split it"};
  }
  if (end == Inflated::stopped) {
    return Error{
        fmt::format("unpacks to more than the limit, which is {} or {} times its size; if it really is a "
                    "profile, unpack it with gunzip first",
                    format_size(limit.always), limit.ratio)};
  }
  Unpacked unpacked{.is_cut_short = end == Inflated::cut_short};
  unpacked.bytes.reserve(size);
  inflate_members(packed, [&](std::string_view piece) {
    unpacked.bytes += piece;
    return true;
  });
  return unpacked;
}

}  // namespace hotseam::input
