#include "output/source/source_text.hpp"
#include "output/source/zip.hpp"
#include "tests/fuzz/targets.hpp"

namespace hotseam::fuzz {

void source_text(std::string_view input) {
  const auto lines = output::source::lines_of(input);
  if (!lines) return;
  for (const std::string& line : *lines) {
    for (const unsigned char byte : line) require(byte >= ' ' || byte == '\t');
  }
  output::source::declared_package(*lines, input.size() % 2 == 0);
  output::source::mentions(*lines, input.substr(0, 64));
}

void source_zip(std::string_view input) {
  const auto entries = output::source::list_zip(input);
  if (!entries) return;
  for (const auto& entry : *entries) {
    if (entry.size > 1U << 20) continue;
    const auto bytes = output::source::extract(input, entry);
    require(!bytes || bytes->size() == entry.size);
  }
}

}  // namespace hotseam::fuzz
