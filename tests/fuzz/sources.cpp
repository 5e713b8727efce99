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
  const auto archive = output::source::ZipArchive::open(input);
  if (!archive) return;
  for (uint64_t index = 0; index < archive->entry_count(); ++index) {
    const uint64_t size = archive->entry(index).size;
    if (size > 1U << 20) continue;
    const auto bytes = archive->extract(index);
    require(!bytes || bytes->size() == size);
  }
}

}  // namespace hotseam::fuzz
