// Tables as plain text and as Markdown. The last two columns are words, and the others figures.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hotseam::output::diff {

using Cells = std::vector<std::string>;

// The first line has the heads.
std::string aligned(const std::vector<Cells>& lines);
std::string markdown_table(const std::vector<Cells>& lines);

// Whatever the text is, it stays text: no link, tag, formula or mention.
std::string markdown_code(std::string_view text);

}  // namespace hotseam::output::diff
