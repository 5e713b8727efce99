#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace hotseam {
namespace {

constexpr char32_t kReplacement = 0xfffd;

// Takes one character off the front. Surrogates and the JVM's two-byte NUL pass.
char32_t take_character(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  const size_t following = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
  if (lead < 0xc0 || lead > 0xf4 || text.size() < following) return kReplacement;
  char32_t code = lead & (0x3fU >> following);
  for (size_t i = 0; i < following; ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    if ((byte & 0xc0) != 0x80) return kReplacement;
    code = code << 6 | (byte & 0x3fU);
  }
  text.remove_prefix(following);
  constexpr std::array<char32_t, 4> kSmallest{0, 0x80, 0x800, 0x10000};
  return (code < kSmallest[following] && code != 0) || code > 0x10ffff ? kReplacement : code;
}

char32_t take_joined_character(std::string_view& text) {
  const char32_t first = take_character(text);
  if (first < 0xd800 || first > 0xdfff) return first;
  if (first >= 0xdc00 || text.empty()) return kReplacement;
  std::string_view rest = text;
  const char32_t second = take_character(rest);
  if (second < 0xdc00 || second > 0xdfff) return kReplacement;
  text = rest;
  return 0x10000 + ((first - 0xd800) << 10) + (second - 0xdc00);
}

void append_utf8(std::string& out, char32_t code) {
  const int following = code >= 0x10000 ? 3 : code >= 0x800 ? 2 : code >= 0x80 ? 1 : 0;
  constexpr std::array<uint8_t, 4> kLead{0, 0xc0, 0xe0, 0xf0};
  out.push_back(static_cast<char>(kLead[following] | code >> (6 * following)));
  for (int i = following - 1; i >= 0; --i) out.push_back(static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f)));
}

// Insertions, deletions, replacements and swaps of neighbours, ignoring case.
size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); };
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      const size_t replaced = cost[i - 1][j - 1] + (same(a[i - 1], b[j - 1]) ? 0 : 1);
      cost[i][j] = std::min({replaced, cost[i - 1][j] + 1, cost[i][j - 1] + 1});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

bool is_abbreviation(std::string_view word, std::string_view of) {
  return word.size() >= 3 && of.starts_with(word);
}

}  // namespace

std::string printable(std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~'; };
  std::string out(text.begin(), std::find_if_not(text.begin(), text.end(), is_plain));
  text.remove_prefix(out.size());
  while (!text.empty()) {
    const char32_t code = take_joined_character(text);
    if (code < 0x20 || (code >= 0x7f && code < 0xa0)) {
      out += (code < 0x10 ? "\\x0" : "\\x") + hex(code);
    } else {
      append_utf8(out, code);
    }
  }
  return out;
}

std::string quote(std::string_view text) {
  return "'" + printable(text) + "'";
}

std::string shell_word(std::string_view text) {
  const auto plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-+=/.,:@%").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), plain)) return std::string(text);
  std::string out = "'";
  for (const char c : text) out += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return out + "'";
}

std::string_view nearest(std::string_view word, const std::vector<std::string_view>& candidates) {
  word = word.substr(0, 64);
  const auto undoubled = [](std::string_view text) {
    std::string letters(text);
    letters.erase(std::unique(letters.begin(), letters.end()), letters.end());
    return letters;
  };
  // An abbreviation is as close as one slip, and of single slips a doubled letter is the likeliest.
  const auto distance = [&](std::string_view candidate) {
    const size_t edits = edit_distance(word, candidate);
    return std::pair(is_abbreviation(word, candidate) ? std::min<size_t>(edits, 1) : edits,
                     undoubled(word) != undoubled(candidate));
  };
  return *std::min_element(candidates.begin(), candidates.end(),
                           [&](auto a, auto b) { return distance(a) < distance(b); });
}

std::optional<std::string_view> near_match(std::string_view word, const std::vector<std::string_view>& candidates) {
  if (candidates.empty()) return std::nullopt;
  const std::string_view best = nearest(word, candidates);
  // A third of the letters may be wrong, so a word of one or two must be right.
  const bool is_near =
      is_abbreviation(word, best) ||
      (word.size() <= 2 * best.size() && edit_distance(word, best) <= std::max(word.size(), best.size()) / 3);
  return is_near ? std::optional(best) : std::nullopt;
}

std::string suggestion(std::string_view word, const std::vector<std::string_view>& candidates,
                       std::string_view otherwise) {
  const std::optional<std::string_view> match = near_match(word, candidates);
  return match ? "; did you mean " + quote(*match) + "?" : "; " + std::string(otherwise);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t at = 0; (at = text.find(separator)) != std::string_view::npos; text.remove_prefix(at + 1)) {
    parts.push_back(text.substr(0, at));
  }
  parts.push_back(text);
  return parts;
}

bool matches_pattern(std::string_view pattern, std::string_view text) {
  const std::vector<std::string_view> pieces = split(pattern, '*');
  if (pieces.size() == 1) return text == pattern;
  if (!text.starts_with(pieces.front())) return false;
  text.remove_prefix(pieces.front().size());
  for (size_t i = 1; i + 1 < pieces.size(); ++i) {
    const size_t at = text.find(pieces[i]);
    if (at == std::string_view::npos) return false;
    text.remove_prefix(at + pieces[i].size());
  }
  return text.ends_with(pieces.back());
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlank), text.size()));
  return text.substr(0, text.find_last_not_of(kBlank) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string hex(uint64_t value) {
  std::array<char, 16> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr};
}

std::string hex_of_bytes(std::string_view bytes) {
  std::string out;
  for (const char byte : bytes) out += hex(0x100U | static_cast<uint8_t>(byte)).substr(1);
  return out;
}

}  // namespace hotseam
