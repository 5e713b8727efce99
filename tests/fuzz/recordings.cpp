#include "options/options.hpp"
#include "recording/format.hpp"
#include "recording/reader.hpp"
#include "tests/fuzz/targets.hpp"

namespace hotseam::fuzz {

std::string with_chunks_repaired(std::string_view input) {
  ByteReader reader(input);
  std::string bytes(reader.bytes(recording::kFileHeaderSize));
  while (reader.remaining() > recording::kChunkHeaderSize) {
    const size_t size = reader.fixed<uint32_t>();
    reader.fixed<uint32_t>();
    bytes += recording::frame_chunk(reader.bytes(std::min(size, reader.remaining())));
  }
  return bytes;
}

void recording_file(std::string_view input) {
  for (const std::string& bytes : {std::string(input), with_chunks_repaired(input)}) {
    auto file = recording::read_recording(bytes);
    if (!file) continue;
    require(file->whole_size <= bytes.size());
    if (file->finish) recording::apply_finish(std::move(*file->finish), file->recording);
  }
}

void options(std::string_view input) {
  const auto parsed = parse_agent_options(input);
  require(parsed || !parsed.error().message.empty());
  if (!parsed) return;
  view_flags(*parsed);
  const auto file = expand_file_pattern(parsed->file, 1, 0);
  if (file && output_format(*parsed)) recording_path_for(*file);
}

}  // namespace hotseam::fuzz
