#include "recording/reader.hpp"

#include <algorithm>
#include <memory>

#include "base/checksum.hpp"
#include "recording/version2.hpp"

namespace hotseam::recording {
namespace {

// As if every site had as many as the deepest. That is far quicker than counting, and settles nearly every file.
uint64_t frames_at_most(const RecordingFile& file) {
  size_t deepest = 1;
  uint64_t nodes = file.recording.stacks.size();
  for (const Site& site : file.recording.sites) deepest = std::max(deepest, site.frames.size());
  if (!file.finish) return nodes * deepest;
  for (const auto& [address, chain] : file.finish->symbols) deepest = std::max(deepest, chain.size());
  for (const UnwoundFrames& stack : file.finish->unwound) nodes += stack.innermost_first.size();
  return nodes * deepest;
}

// A frame can take one bit, and a site can hold any number of inlined frames.
bool has_plausible_stacks(const RecordingFile& file, size_t file_size) {
  const Recording& recording = file.recording;
  const uint64_t most_frames = (uint64_t{1} << 24) + uint64_t{32} * file_size;
  if (frames_at_most(file) <= most_frames) return true;
  std::vector<uint64_t> site_frames;
  for (const Site& site : recording.sites) site_frames.push_back(std::max<size_t>(site.frames.size(), 1));
  if (file.finish) {
    for_each_native_site(recording.sites, file.finish->symbols, [&](uint32_t site, const auto* chain) {
      if (chain != nullptr) site_frames[site] = chain->size();
    });
  }
  uint64_t frames = 0;
  for (size_t node = 1; node < recording.stacks.size(); ++node) frames += site_frames[recording.stacks.key(node)];
  for (size_t i = 0; file.finish && i < file.finish->unwound.size(); ++i) {
    for (const NativeAddress& address : file.finish->unwound[i].innermost_first) {
      const auto found = file.finish->symbols.find(address);
      frames += found != file.finish->symbols.end() ? found->second.size() : 1;
    }
  }
  return frames <= most_frames;
}

Error too_large(const std::string& what) {
  return Error{"has " + what + " that would take far more memory than those of any recording of its size; " +
               "if the agent wrote it, please report this, with the file"};
}

Result<uint32_t> read_version(std::string_view bytes) {
  if (bytes.empty()) return Error{"is empty; the JVM may not have started"};
  if (bytes.starts_with("\x1f\x8b")) return Error{"is compressed; unpack it with gunzip first"};
  if (!bytes.starts_with(kMagic.substr(0, bytes.size()))) {
    if (bytes.substr(0, 12).find("HSR") == std::string_view::npos) {
      return Error{"is not a hotseam recording; give the .hsr file that the agent leaves beside its output"};
    }
    return Error{"was changed by a transfer as text; copy it again in binary mode"};
  }
  ByteReader in(bytes);
  in.bytes(kMagic.size());
  const auto version = in.fixed<uint32_t>();
  if (!in.ok() || (version >= kOldestFormatVersion && version <= kFormatVersion)) return version;
  return Error{"has format version " + std::to_string(version) + ", and this hotseam reads versions " +
               std::to_string(kOldestFormatVersion) + " to " + std::to_string(kFormatVersion) +
               (version > kFormatVersion ? "; use a newer hotseam" : "; record again")};
}

}  // namespace

Result<RecordingFile> read_recording(std::string_view bytes) {
  const Result<uint32_t> version = read_version(bytes);
  if (!version) return version.error();
  RecordingFile file;
  file.recording.format_version = *version;
  TextBudget budget(bytes.size());
  const std::unique_ptr<Parser> parser =
      *version == 2 ? std::make_unique<Version2Parser>(file, budget) : std::make_unique<Parser>(file, budget);
  for (size_t at = kFileHeaderSize; at < bytes.size(); at = file.whole_size) {
    ByteReader in(bytes.substr(at));
    const auto size = in.fixed<uint32_t>();
    const auto checksum = in.fixed<uint32_t>();
    const std::string_view payload = in.bytes(size);
    if (!in.ok() || checksum != crc32(payload, crc32(bytes.substr(at, sizeof size)))) break;
    if (!parser->parse_chunk(payload)) {
      if (budget.is_spent()) return too_large("names");
      return Error{"has a chunk at byte " + std::to_string(at) +
                   " that makes no sense though its checksum is right; please report this, with the file"};
    }
    file.whole_size = at + kChunkHeaderSize + size;
  }
  if (!parser->has_run_info()) return Error{"is cut short or damaged in its first chunk; copy it again"};
  parser->end_of_file();
  if (!has_plausible_stacks(file, bytes.size())) return too_large("stacks");
  if (file.whole_size < bytes.size()) {
    file.recording.degradations.push_back({"damaged", {std::to_string(file.whole_size), std::to_string(bytes.size())}});
  }
  return file;
}

}  // namespace hotseam::recording
