#include "profile/import/sniff.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/text.hpp"
#include "profile/import/lines.hpp"

namespace hotseam::input {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kGiveItsSource = "; give the .hsr file or the collapsed stacks that it was made from";
constexpr std::string_view kUnpackIt = "; unpack it first, as only gzip is read directly";

struct Signature {
  std::string_view start;
  std::string_view what;
  std::string_view remedy;
};

constexpr auto kSignatures = std::to_array<Signature>({
    {"FLR\0"sv, "a JFR recording", "; make collapsed stacks of it first, as async-profiler's jfrconv does"},
    {"PERFILE2", "a perf.data file", "; make collapsed stacks of it first, with perf script and stackcollapse-perf.pl"},
    {"JAVA PROFILE 1.0", "a heap dump", "; give a .hsr file or collapsed stacks"},
    {"\177ELF", "a program, a library or a core file", "; give a .hsr file or collapsed stacks"},
    {"PK\3\4", "a zip or jar file", kUnpackIt},
    {"\x28\xb5\x2f\xfd", "compressed with zstd", kUnpackIt},
    {"\3757zXZ", "compressed with xz", kUnpackIt},
    {"BZh91AY", "compressed with bzip2", kUnpackIt},
    {"\x1f\x8b", "compressed twice", "; unpack it with gunzip first"},
    {"<!doctype html", "an HTML page", kGiveItsSource},
    {"<html", "an HTML page", kGiveItsSource},
    {"<svg", "an SVG image", kGiveItsSource},
    {"<?xml", "an SVG image or other XML", kGiveItsSource},
    {"{\"", "JSON, such as speedscope's", kGiveItsSource},
    {"{\n", "JSON, such as speedscope's", kGiveItsSource},
    {"{\r", "JSON, such as speedscope's", kGiveItsSource},
    {"#\n# A fatal error has been detected", "a JVM's crash log", "; give it to hotseam crash"},
});

bool begins_like(std::string_view text, std::string_view start) {
  const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
  return text.size() >= start.size() &&
         std::equal(start.begin(), start.end(), text.begin(), [&](char a, char b) { return lower(a) == lower(b); });
}

// It has no mark. But writers begin with a short message, such as a sample type, or with the time or the empty string.
bool is_pprof(std::string_view bytes) {
  if (bytes.starts_with("\x32\0"sv)) return true;
  if (bytes.size() > 10 && bytes[0] == '\x48' && static_cast<uint8_t>(bytes[1]) >= 0x80 && bytes[9] < ' ') return true;
  return bytes.size() > 4 && bytes[0] == '\x0a' && bytes[1] > 0 && bytes[1] <= 8 && bytes[2] == '\x08';
}

}  // namespace

std::string describe_other_format(std::string_view bytes) {
  const std::string_view head = bytes.substr(0, 4096);
  const std::string_view start = trim(head.substr(head.starts_with("\xef\xbb\xbf") ? 3 : 0));
  const bool is_binary = std::any_of(head.begin(), head.end(), [](unsigned char c) { return c < '\t'; });
  // A frame may have any name, such as "<html>" or one that begins as a pprof profile does.
  std::string_view first_line = start.substr(0, start.find_first_of("\r\n"));
  if (!is_binary && take_last_number(first_line)) return "";
  for (const Signature& signature : kSignatures) {
    if (begins_like(start, signature.start)) return "is " + std::string(signature.what).append(signature.remedy);
  }
  if (is_binary && is_pprof(head)) return "is a pprof profile" + std::string(kGiveItsSource);
  if (head.size() > 262 && head.substr(257).starts_with("ustar") && head.find('\0') < 257) {
    return "is a tar archive" + std::string(kUnpackIt);
  }
  if (head.find('\0') == std::string_view::npos) return "";
  return "is not a hotseam recording, nor text in UTF-8 or in UTF-16 with a byte order mark; give a .hsr file or "
         "collapsed stacks";
}

std::optional<std::string> from_utf16(std::string_view bytes) {
  if (!bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff")) return std::nullopt;
  const size_t high = bytes.starts_with("\xff\xfe") ? 1 : 0;
  std::string text;
  text.reserve(bytes.size() / 2);
  for (size_t at = 2; at + 1 < bytes.size(); at += 2) {
    const unsigned unit = static_cast<uint8_t>(bytes[at + high]) << 8 | static_cast<uint8_t>(bytes[at + 1 - high]);
    if (unit >= 0x800) text += static_cast<char>(0xe0 | unit >> 12);
    if (unit >= 0x80) text += static_cast<char>((unit >= 0x800 ? 0x80 : 0xc0) | (unit >> 6 & 0x3f));
    text += static_cast<char>(unit >= 0x80 ? 0x80 | (unit & 0x3f) : unit);
  }
  return text;
}

}  // namespace hotseam::input
