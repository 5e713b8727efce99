#include "output/words/paragraph.hpp"

#include "base/text.hpp"

namespace hotseam::output {

std::string paragraph(std::string_view lead, std::string_view text, size_t width) {
  std::string out(lead);
  size_t column = lead.size();
  for (const std::string_view word : split(text, ' ')) {
    if (column > lead.size() && column + 1 + word.size() > width) {
      out.append("\n").append(column = lead.size(), ' ');
    }
    const std::string_view gap = column > lead.size() ? " " : "";
    out.append(gap).append(word);
    column += gap.size() + word.size();
  }
  return out + "\n";
}

}  // namespace hotseam::output
