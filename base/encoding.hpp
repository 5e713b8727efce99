// Turns the bytes of a text file into text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace hotseam {

// `encoding` is a name that iconv knows. Nothing if the bytes are not valid in it. A character that the end of the
// bytes cuts in two is left out.
std::optional<std::string> to_utf8(std::string_view bytes, const char* encoding);

// The text with LF for each CRLF or CR, and without its byte order mark. If the mark says UTF-16, the text is converted
// to UTF-8; other bytes stay as they are. An error completes the sentence "FILE ...".
Result<std::string> decode_text(std::string bytes);

// Removes the first line and its LF from `text`, and returns the line.
std::string_view take_line(std::string_view& text);

}  // namespace hotseam
