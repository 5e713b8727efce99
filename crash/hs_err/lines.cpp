#include "crash/hs_err/lines.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/encoding.hpp"

namespace hotseam::hs_err {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// The first character with its escape undone, or 0 if it is to be dropped, and how many bytes it takes.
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
  if (is_alphanumeric(first)) return {first, 1};
  if (first == ' ' || first == '\0') return {' ', 1};
  for (const auto& [spelling, meant] : kSpellings) {
    if (raw.starts_with(spelling)) return {meant, spelling.size()};
  }
  if (first == '\\' && raw.size() > 1 && contains("#[]()<>_*+-.~|\"&$", raw.substr(1, 1))) return {raw[1], 2};
  if (raw.starts_with("\x1b[")) return {0, std::min(raw.find_first_not_of("0123456789;", 2), raw.size() - 1) + 1};
  return {first, 1};
}

}  // namespace

Result<std::vector<std::string>> decode_lines(std::string_view bytes) {
  const Result<std::string> text = decode_text(std::string(bytes));
  if (!text) return text.error();
  std::vector<std::string> lines;
  for (std::string_view rest = *text; !rest.empty();) {
    if (lines.size() == kMaxLogLines) {
      return Error{"has more than the limit of " + std::to_string(kMaxLogLines) + " lines; cut the crash out of it"};
    }
    lines.emplace_back(take_line(rest));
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
