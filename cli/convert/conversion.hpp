// The steps from a recording's file to an output, which several commands share.
#pragma once

#include "options/options.hpp"
#include "profile/view.hpp"
#include "recording/reader.hpp"

namespace hotseam::cli {

struct OpenRecording {
  std::string path;   // "-" for standard input; empty if it was merged
  std::string bytes;  // empty unless they are those of this very recording
  recording::RecordingFile file;
  bool is_as_stored = false;  // so that symbols can be appended to the file
};

Result<OpenRecording> open_recording(const std::string& path);

Result<OpenRecording> parse_recording(const std::string& path, std::string bytes);

// Gives the recording the symbols that it came with or, if it has none or `afresh`, those found on this machine. What
// it came without is taken from the view's symbol store and from `hotseam index`. Returns the chunk that holds them
// all, or nothing if none was looked up.
std::string add_symbols(recording::RecordingFile& file, bool afresh, const ViewOptions& view);

// The same for a recording that has a finish and whose paths are not to be trusted: none of them is opened.
std::string add_symbols_by_build_id(recording::RecordingFile& file, const ViewOptions& view);

// Fails unless the view's --debug-dir folders are there. A conversion that the agent has started is never refused,
// since that would cost the profile.
Status check_debug_dirs(const ViewOptions& view);

// `path` is "-" for standard output.
Status write_output(const std::string& path, std::string_view bytes);

// Fails if the format is binary and `path` is a terminal.
Status check_not_terminal(const std::string& path, Format format);

// Fills in the output's name if there is none, and checks that it can be written and replaces no input.
Result<Format> settle_output(Options& options, const std::vector<std::string>& inputs);

// Narrows a recording that has its symbols as the view asks, and warns of what keeps that view from being complete.
Status prepare_view(recording::Recording& recording, const ViewOptions& view);

// Builds the profile, and warns if the view finds nothing in it.
Profile profile_for(recording::Recording recording, const ViewOptions& view);

// Whoever traces a method has asked a question, so the answer is also given where the output is not text.
bool notes_spans(const ViewOptions& view, Format format);
void note_spans(const Profile& profile);

// The recording has its symbols by now. `finish_chunk` has them too unless they came from the file; with
// `finishes_in_place` it is appended there, whatever becomes of the output. It uses up the recording.
Status write_conversion(OpenRecording& input, const Options& options, Format format, std::string_view finish_chunk,
                        bool finishes_in_place);

}  // namespace hotseam::cli
