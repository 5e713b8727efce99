#include "profile/import/gzip.hpp"
#include "profile/import/import.hpp"
#include "recording/encode.hpp"
#include "recording/merge.hpp"
#include "recording/narrow.hpp"
#include "recording/reader.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/output/render.hpp"

namespace hotseam::fuzz {
namespace {

uint64_t total_of(const recording::Recording& recording) {
  uint64_t total = 0;
  for (const recording::Sample& sample : recording.samples) total += sample.count;
  return total;
}

}  // namespace

void collapsed_file(std::string_view input) {
  namespace in = hotseam::input;
  const auto unpacked = in::is_gzip(input) ? in::gunzip(input, {.most = 1 << 20}) : in::Unpacked{std::string(input)};
  if (!unpacked) return;
  const auto imported = in::import_collapsed(unpacked->bytes, "in", {unpacked->is_cut_short});
  if (!imported || imported->recording.samples.size() > 10'000) return;
  const ViewOptions view{.threads = true, .lines = true, .annotate = true};
  const std::string text = test::render(imported->recording, view, Format::collapsed);
  require(text.empty() == (total_of(imported->recording) == 0));
  test::render(imported->recording, view, Format::text);
  const auto twice = recording::merge({imported->recording, imported->recording});
  require(!twice || total_of(*twice) == 2 * total_of(imported->recording));
}

// Whatever can be read can be merged, narrowed and written, and then read again.
void merged_file(std::string_view input) {
  auto file = recording::read_recording(with_chunks_repaired(input));
  if (!file || !file->finish) return;
  recording::apply_finish(std::move(*file->finish), file->recording);
  recording::Recording other = file->recording;
  ++other.run.pid;
  auto merged = recording::merge({file->recording, other});
  if (!merged) return;
  require(static_cast<bool>(recording::narrow(*merged, {.from_ns = input.size() % 2 * 1'000'000})));
  const auto bytes = recording::encode_recording(*merged);
  require(static_cast<bool>(bytes));
  const auto again = recording::read_recording(*bytes);
  require(again && total_of(again->recording) == total_of(*merged));
}

}  // namespace hotseam::fuzz
