#pragma once

#include <string>
#include <string_view>

namespace hotseam::output {

// Lines that fit a terminal, unless one word does not. The first begins with `lead`, and the others line up after it.
std::string paragraph(std::string_view lead, std::string_view text, size_t width = 100);

}  // namespace hotseam::output
