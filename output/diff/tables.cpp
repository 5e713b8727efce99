#include "output/diff/tables.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace hotseam::output::diff {

std::string aligned(const std::vector<Cells>& lines) {
  const size_t last = lines.front().size() - 1;
  std::vector<size_t> widths(last);
  for (const Cells& cells : lines) {
    for (size_t i = 0; i < last; ++i) widths[i] = std::max(widths[i], cells[i].size());
  }
  std::string text;
  for (const Cells& cells : lines) {
    for (size_t i = 0; i + 1 < last; ++i) text += fmt::format("  {:>{}}", cells[i], widths[i]);
    text += fmt::format("  {:<{}}  {}", cells[last - 1], widths[last - 1], cells[last]);
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string markdown_table(const std::vector<Cells>& lines) {
  std::string text;
  for (const Cells& cells : lines) {
    const bool is_head = &cells == &lines.front();
    for (size_t i = 0; i + 1 < cells.size(); ++i) text += "| " + cells[i] + " ";
    text += "| ";
    // A bar would end the cell, even in code.
    for (const char each : is_head ? cells.back() : markdown_code(cells.back())) {
      text += each == '|' ? "\\|" : std::string(1, each);
    }
    text += " |\n";
    for (size_t i = 0; is_head && i < cells.size(); ++i) text += i + 2 < cells.size() ? "|--:" : "|---";
    if (is_head) text += "|\n";
  }
  return text;
}

std::string markdown_code(std::string_view text) {
  std::string fence = "`";
  while (text.find(fence) != std::string_view::npos) fence += '`';
  return fmt::format(fmt::runtime(fence.size() == 1 ? "{0}{1}{0}" : "{0} {1} {0}"), fence, text);
}

}  // namespace hotseam::output::diff
