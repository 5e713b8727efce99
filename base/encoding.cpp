#include "base/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>

namespace hotseam {

std::optional<std::string> to_utf8(std::string_view bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  std::string text;
  char* in = const_cast<char*>(bytes.data());
  size_t in_left = bytes.size();
  int error = E2BIG;
  while (error == E2BIG) {
    size_t room = in_left + 4;  // always enough for one more character
    text.resize(text.size() + room);
    char* out = text.data() + text.size() - room;
    error = iconv(converter, &in, &in_left, &out, &room) == static_cast<size_t>(-1) ? errno : 0;
    text.resize(text.size() - room);
  }
  iconv_close(converter);
  return error == EILSEQ ? std::nullopt : std::optional(std::move(text));
}

Result<std::string> decode_text(std::string bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    std::optional<std::string> converted = to_utf8(bytes, "UTF-16");
    if (!converted) return Error{"has the byte order mark of UTF-16, but cannot be read as that; save it as UTF-8"};
    bytes = std::move(*converted);
  }
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  size_t kept = std::min(bytes.find('\r'), bytes.size());
  for (size_t at = kept; at < bytes.size(); ++at) {
    if (bytes[at] == '\r' && bytes[at + 1] == '\n') continue;
    bytes[kept++] = bytes[at] == '\r' ? '\n' : bytes[at];
  }
  bytes.resize(kept);
  return bytes;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace hotseam
