#include "profile/import/gzip.hpp"

#include <fmt/core.h>

#include "base/figures.hpp"
#include "symbols/common/inflate.hpp"

namespace hotseam::input {

std::string gunzip_start(std::string_view packed, size_t size) {
  std::string start(size, '\0');
  start.resize(symbols::inflate_bounded(symbols::DeflateFormat::gzip, packed, start.data(), size).size);
  return start;
}

Result<Unpacked> gunzip(std::string_view packed, const UnpackLimit& limit) {
  using End = symbols::Inflated::End;
  const size_t allowed = std::min(limit.most, std::max(limit.always, packed.size() * limit.ratio));
  // The first pass only counts, so a file that is over the limit costs no memory.
  const auto [end, size] = symbols::inflate_bounded(symbols::DeflateFormat::gzip, packed, nullptr, allowed);
  if (end == End::damaged) {
    return Error{
        "is a damaged gzip file, or has other data after its end; copy it again in binary mode, or unpack it with "
        "gunzip first"};
  }
  if (end == End::over_limit && allowed == limit.most) {
    return Error{"unpacks to more than the limit of " + format_size(limit.most) + "; split it"};
  }
  if (end == End::over_limit) {
    return Error{
        fmt::format("unpacks to more than the limit, which is {} or {} times its size; if it really is a "
                    "profile, unpack it with gunzip first",
                    format_size(limit.always), limit.ratio)};
  }
  return Unpacked{gunzip_start(packed, size), end == End::cut_short};
}

}  // namespace hotseam::input
