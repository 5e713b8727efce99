#include "crash/hs_err/grammar.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace hotseam::hs_err {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kMaxPrefix = 512;
constexpr size_t kMaxLibraryName = 300;
constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";

// Calls `accept` with each place where one of the letters stands as a word, until it returns true.
template <class Accept>
bool find_letter(std::string_view text, std::string_view letters, Accept accept) {
  for (size_t space = text.find(' ', 1); space < kMaxPrefix; space = text.find(' ', space + 1)) {
    const size_t at = space - 1;
    if (letters.find(text[at]) == kNowhere || (at > 0 && is_alphanumeric(text[at - 1]))) continue;
    if (accept(at, text.substr(space + 1))) return true;
  }
  return false;
}

// Docker's JSON lines go on with an escaped line end or a quote.
bool ends_word(std::string_view rest) {
  return rest.empty() || rest[0] == ' ' || rest[0] == '"' || rest[0] == '\\';
}

bool take_location(std::string_view& text, NativeFrame& frame) {
  if (take(text, "0x")) {
    const size_t before = text.size();
    frame.address = take_hex(text);
    const size_t digits = before - text.size();
    return (digits == 16 || (digits == 8 && *frame.address > 0xffff)) && ends_word(text);
  }
  if (!take(text, "[")) return false;
  const std::string_view window = text.substr(0, kMaxLibraryName);
  for (size_t plus = window.find("+0x"); plus != kNowhere; plus = window.find("+0x", plus + 1)) {
    std::string_view rest = text.substr(plus + 3);
    frame.offset = take_hex(rest);
    if (!frame.offset || !take(rest, "]")) continue;
    frame.library = text.substr(0, plus);
    text = rest;
    return true;
  }
  return false;
}

void read_symbol(std::string_view tail, NativeFrame& frame) {
  const size_t plus = tail.rfind("+0x");
  if (plus == kNowhere) return;
  std::string_view rest = tail.substr(plus + 3);
  const std::optional<uint64_t> offset = take_hex(rest);
  // Another writer's output may be glued to the digits.
  if (!offset || !ends_word(rest)) return;
  frame.symbol = trim(tail.substr(0, plus));
  frame.symbol_offset = *offset;
}

std::string_view position_in(std::string_view tail) {
  const size_t open = tail.rfind(" (");
  if (open == kNowhere || !tail.ends_with(')')) return {};
  const std::string_view inside = tail.substr(open + 2, tail.size() - open - 3);
  const size_t colon = inside.find_last_not_of("0123456789");
  return colon != kNowhere && colon + 1 < inside.size() && inside[colon] == ':' ? inside : std::string_view();
}

bool is_permissions(std::string_view word) {
  return word.size() == 4 && (word[0] == 'r' || word[0] == '-') && (word[1] == 'w' || word[1] == '-') &&
         (word[2] == 'x' || word[2] == '-') && word[3] == 'p';
}

}  // namespace

std::optional<NativeFrame> parse_native_frame(const PlainLine& line) {
  std::optional<NativeFrame> found;
  find_letter(line.text(), "VC", [&](size_t at, std::string_view rest) {
    NativeFrame frame{.prefix_length = line.raw_offset(at), .letter = line.text()[at]};
    if (!take_location(rest, frame)) return false;
    read_symbol(rest, frame);
    frame.position = position_in(rest);
    found = std::move(frame);
    return true;
  });
  return found;
}

bool is_java_frame(std::string_view text) {
  return find_letter(text, "jJAv", [&](size_t at, std::string_view rest) {
    if (text[at] == 'v') return rest.starts_with('~') || rest.starts_with("blob ");
    if (text[at] == 'J' && !rest.empty() && is_digit(rest[0])) return true;
    if (text[at] == 'A') return contains(rest, " bytes) @ 0x");
    return contains(take_word(rest), ".");
  });
}

std::optional<MapLine> parse_map_line(const PlainLine& line, std::string_view raw) {
  std::string_view rest = line.text();
  std::string_view addresses;
  std::string_view permissions;
  while (!is_permissions(permissions)) {
    if (rest.empty() || line.text().size() - rest.size() > kMaxPrefix) return std::nullopt;
    addresses = std::exchange(permissions, take_word(rest));
  }
  const size_t dash = addresses.rfind('-');
  if (dash == kNowhere || dash == 0) return std::nullopt;
  addresses.remove_prefix(addresses.find_last_not_of(kHexDigits, dash - 1) + 1);
  const std::optional<uint64_t> start = take_hex(addresses);
  const std::optional<uint64_t> end = take(addresses, "-") ? take_hex(addresses) : std::nullopt;
  const std::optional<uint64_t> offset = take_hex(rest);
  if (!start || !end || *end <= *start || !offset || !take(rest, " ")) return std::nullopt;
  take_word(rest);  // the device
  take_word(rest);  // the inode
  if (!rest.starts_with('/')) return std::nullopt;

  // A path's own double spaces count.
  const std::string_view as_written = trim(raw.substr(line.raw_offset(line.text().size() - rest.size())));
  std::string_view path = contains(as_written, "  ") ? as_written : rest;
  path = path.substr(0, std::min(path.find(" (deleted)"), path.find("\\n")));
  return MapLine{*start, {*end - *start, *offset, permissions[2] == 'x', permissions[1] == 'w'}, std::string(path)};
}

std::optional<DumpLine> parse_dump_line(std::string_view text) {
  constexpr size_t kDigits = 16;
  for (size_t at = text.find("0x"); at < kMaxPrefix; at = text.find("0x", at + 1)) {
    std::string_view rest = text.substr(at + 2);
    if (rest.size() <= kDigits || rest[kDigits] != ':') continue;
    const std::optional<uint64_t> address = take_hex(rest);
    if (address && take(rest, ": ")) return DumpLine{*address, rest};
  }
  return std::nullopt;
}

std::string_view platform_in(std::string_view text) {
  for (const std::string_view system : {" linux-", " windows-", " bsd-", " aix-", " solaris-"}) {
    const size_t at = text.rfind(system);
    if (at == kNowhere) continue;
    const size_t end = text.find_first_of(" ,)", at + 1);
    if (end != kNowhere) return text.substr(at + 1, end - at - 1);
  }
  return {};
}

std::string_view release_in(std::string_view text) {
  while (const auto inside = after(text, "(")) {
    text = *inside;
    if (!take(text, "fastdebug ")) take(text, "slowdebug ");
    if (text.empty() || !is_digit(text[0])) continue;
    const size_t end = text.find_first_of(" ,)");
    if (end == kNowhere) break;
    if (text[end] != ')') return text.substr(0, end);  // a vendor's own version stands alone in its brackets
  }
  return {};
}

}  // namespace hotseam::hs_err
