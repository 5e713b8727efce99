#include "crash/hs_err/lines.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <utility>

#include "base/file.hpp"

namespace hotseam::hs_err {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// Null if it is not UTF-16. A log is mostly ASCII, so with no mark every other byte is zero.
const char* utf16_name(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe")) return "UTF-16LE";
  if (bytes.starts_with("\xfe\xff")) return "UTF-16BE";
  const size_t units = std::min<size_t>(bytes.size() / 2, 256);
  std::array<size_t, 2> zeros{};
  for (size_t i = 0; i < units * 2; ++i) zeros[i % 2] += bytes[i] == 0 ? 1 : 0;
  if (zeros[1] > units / 2 && zeros[0] < units / 4) return "UTF-16LE";
  if (zeros[0] > units / 2 && zeros[1] < units / 4) return "UTF-16BE";
  return nullptr;
}

Result<std::string> from_utf16(std::string_view bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) return system_error("is UTF-16; save it as UTF-8");
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  while (iconv(converter, &in, &in_left, &out, &out_left) == static_cast<size_t>(-1) && errno == EILSEQ) {
    out = std::copy_n("\xef\xbf\xbd", 3, out);  // half a surrogate pair
    out_left -= 3;
    in += 2;
    in_left -= 2;
  }
  iconv_close(converter);
  text.resize(text.size() - out_left);
  return text;
}

// The first character as it was meant, 0 for none, and how many bytes spell it.
std::pair<char, size_t> first_character(std::string_view raw) {
  constexpr std::array<std::pair<std::string_view, char>, 9> kSpellings{{{"\xc2\xa0", ' '},
                                                                         {kByteOrderMark, 0},
                                                                         {"&nbsp;", ' '},
                                                                         {"&lt;", '<'},
                                                                         {"&gt;", '>'},
                                                                         {"&amp;", '&'},
                                                                         {"&quot;", '"'},
                                                                         {"\t", ' '},
                                                                         {"`", 0}}};
  const char first = raw[0];
  if (first == ' ' || is_alphanumeric(first)) return {first, 1};
  for (const auto& [spelling, meant] : kSpellings) {
    if (raw.starts_with(spelling)) return {meant, spelling.size()};
  }
  if (first == '\\' && raw.size() > 1 && contains("#[]()<>_*+-.~|\"&$", raw.substr(1, 1))) return {raw[1], 2};
  if (raw.starts_with("\x1b[")) return {0, std::min(raw.find_first_not_of("0123456789;", 2), raw.size() - 1) + 1};
  return {first, 1};
}

}  // namespace

Result<std::vector<std::string>> decode_lines(std::string_view bytes) {
  Result<std::string> converted = std::string();
  if (const char* encoding = utf16_name(bytes)) {
    converted = from_utf16(bytes, encoding);
    if (!converted) return converted.error();
    bytes = *converted;
  }
  while (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  std::vector<std::string> lines;
  while (!bytes.empty()) {
    if (lines.size() == kMaxLogLines) {
      return Error{"has more than the limit of " + std::to_string(kMaxLogLines) + " lines; cut the crash out of it"};
    }
    const size_t end =
        std::find_if(bytes.begin(), bytes.end(), [](char c) { return c == '\n' || c == '\r'; }) - bytes.begin();
    lines.emplace_back(bytes.substr(0, end));
    bytes.remove_prefix(end);
    // A terminal turns CRLF into CRCRLF.
    if (!take(bytes, "\r\r\n") && !take(bytes, "\r\n") && !bytes.empty()) bytes.remove_prefix(1);
  }
  return lines;
}

PlainLine::PlainLine(std::string_view raw) {
  raw = raw.substr(0, kMaxLength);
  text_.reserve(raw.size());
  offsets_.reserve(raw.size());
  for (size_t at = 0; at < raw.size();) {
    const auto [character, length] = first_character(raw.substr(at));
    if (character != 0 && (character != ' ' || (!text_.empty() && text_.back() != ' '))) {
      text_.push_back(character);
      offsets_.push_back(static_cast<uint16_t>(at));
    }
    at += length;
  }
  if (text_.ends_with(' ')) text_.pop_back();
}

bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

std::optional<uint64_t> take_hex(std::string_view& text) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return value;
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

std::optional<std::string_view> after(std::string_view text, std::string_view marker) {
  const size_t at = text.find(marker);
  if (at == std::string_view::npos) return std::nullopt;
  return text.substr(at + marker.size());
}

}  // namespace hotseam::hs_err
