// Telling what a file is from its first bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hotseam::input {

// "is a JFR recording; ...", or empty if nothing speaks against collapsed stacks.
std::string describe_other_format(std::string_view bytes);

// As the JVM's kind of UTF-8, or nothing if the bytes do not begin with the mark of UTF-16.
std::optional<std::string> from_utf16(std::string_view bytes);

}  // namespace hotseam::input
