// What happens to a log between the JVM and us.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace hotseam::test {

inline std::string replaced(std::string text, const std::string& old_part, const std::string& new_part) {
  for (size_t at = 0; (at = text.find(old_part, at)) != std::string::npos; at += new_part.size()) {
    text.replace(at, old_part.size(), new_part);
  }
  return text;
}

inline std::string around_lines(const std::string& text, const std::string& before, const std::string& behind = "") {
  std::string out;
  for (const std::string_view line : split(text, '\n')) out.append(before).append(line).append(behind + "\n");
  return out;
}

inline std::string collapsed(std::string text) {
  while (text.find("  ") != std::string::npos) text = replaced(text, "  ", " ");
  return text;
}

// For ASCII.
inline std::string utf16(const std::string& text, bool is_little_endian) {
  std::string out;
  for (const char c : text) out += is_little_endian ? std::string{c, 0} : std::string{0, c};
  return out;
}

// Each form with its name.
inline std::vector<std::pair<std::string, std::string>> transit_forms(const std::string& log) {
  return {
      {"CRLF", replaced(log, "\n", "\r\n")},
      {"CR", replaced(log, "\n", "\r")},
      {"BOM", "\xef\xbb\xbf" + log},
      {"UTF-16LE", "\xff\xfe" + utf16(replaced(log, "\n", "\r\n"), true)},
      {"UTF-16BE", "\xfe\xff" + utf16(log, false)},
      {"UTF-16 cut in a character", "\xff\xfe" + utf16(log, true) + "x"},
      {"CR CR LF", replaced(log, "\n", "\r\r\n")},
      {"Latin-1 and NUL bytes", "caf\xe9" + std::string(9, '\0') + "\n" + log},
      {"timestamps", around_lines(log, "2026-03-04T05:06:07.123456789Z stdout F ")},
      {"journal", around_lines(log, "Mar 04 05:06:07 host java[812]: ")},
      {"compose", around_lines(log, "\x1b[36mshop-1  |\x1b[0m ")},
      {"JSON lines", around_lines(log, R"({"log":")", R"(\n","stream":"stdout"})")},
      {"quoted", collapsed(around_lines(log, "> > "))},
      {"fenced", "It crashed:\n```text\n" + log + "```\nAny idea?"},
      {"backticks", around_lines(log, "`", "`")},
      {"Markdown", replaced(replaced(replaced(log, "#", "\\#"), "[", "\\["), "]", "\\]")},
      {"no-break spaces", replaced(log, "  ", "\xc2\xa0 ")},
      {"double-spaced", replaced(log, "\n", "\n\n")},
      {"interleaved", replaced(log, "\n", "\n12:00:01 INFO Pool - 3 of 8 in use [main+0x1]\n")},
      {"after its banner", log.substr(0, log.find("Native frames")) + log},
  };
}

}  // namespace hotseam::test
