// The steps from a recording's file to an output, which several commands share.
#pragma once

#include "base/options.hpp"
#include "recording/reader.hpp"

namespace hotseam::cli {

struct OpenRecording {
  std::string path;  // "-" for standard input
  std::string bytes;
  recording::RecordingFile file;
};

Result<OpenRecording> open_recording(const std::string& path);

// Gives the recording the symbols that it came with or, if it has none or `afresh`, those found on this machine.
// Returns the chunk that holds the latter.
std::string add_symbols(recording::RecordingFile& file, bool afresh);

// `path` is "-" for standard output.
Status write_output(const std::string& path, std::string_view bytes);

// Fills in the output's name if there is none, and checks that it can be written.
Result<Format> settle_output(Options& options, const std::string& input);

// The recording has its symbols by now. `finish_chunk` has them too unless they came from the file; with
// `finishes_in_place` it is appended there.
Status write_conversion(const OpenRecording& input, const Options& options, Format format,
                        std::string_view finish_chunk, bool finishes_in_place);

}  // namespace hotseam::cli
