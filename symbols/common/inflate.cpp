#include "symbols/common/inflate.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <memory>
#include <string>

namespace hotseam::symbols {

Inflated inflate_bounded(DeflateFormat format, std::string_view packed, char* out, size_t limit,
                         const std::function<void(std::string_view)>& on_read) {
  using End = Inflated::End;
  constexpr size_t kInputSlice = size_t{4} << 20;
  constexpr size_t kOutputSlice = size_t{1} << 30;  // ISA-L counts in 32 bits
  const bool is_gzip = format == DeflateFormat::gzip;
  std::string discarded(out == nullptr ? size_t{256} << 10 : 0, '\0');
  const auto state = std::make_unique<inflate_state>();
  size_t size = 0;
  do {
    // ISA-L would take a few stray bytes for a header that is cut short.
    if (is_gzip && !std::string_view("\x1f\x8b").starts_with(packed.substr(0, 2))) return {End::damaged, size};
    isal_inflate_init(state.get());
    state->crc_flag = is_gzip ? ISAL_GZIP : ISAL_ZLIB;
    while (state->block_state != ISAL_BLOCK_FINISH) {
      const size_t offered = std::min(packed.size(), kInputSlice);
      const size_t room = std::min(limit - size, out != nullptr ? kOutputSlice : discarded.size());
      state->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(packed.data()));
      state->avail_in = offered;
      state->next_out = reinterpret_cast<uint8_t*>(out != nullptr ? out + size : discarded.data());
      state->avail_out = room;
      if (isal_inflate(state.get()) != ISAL_DECOMP_OK) return {End::damaged, size};
      const size_t taken = offered - state->avail_in;
      const size_t written = room - state->avail_out;
      if (on_read) on_read(packed.substr(0, taken));
      packed.remove_prefix(taken);
      size += written;
      if (taken + written == 0 && state->block_state != ISAL_BLOCK_FINISH) {
        return {size == limit ? End::over_limit : End::cut_short, size};
      }
    }
  } while (is_gzip && !packed.empty());
  return {End::whole, size};
}

}  // namespace hotseam::symbols
