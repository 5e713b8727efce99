#pragma once

#include <optional>
#include <string_view>

#include "base/result.hpp"
#include "recording/finish.hpp"
#include "recording/format.hpp"

namespace hotseam::recording {

struct RecordingFile {
  Recording recording;           // as the agent wrote it
  std::optional<Finish> finish;  // the last one appended; apply_finish joins the two
  size_t whole_size = 0;         // the bytes up to the end of the last whole chunk
};

// Reads up to the first chunk that is cut short or damaged; what that leaves out is among the degradations.
// An error completes the sentence "FILE ...".
Result<RecordingFile> read_recording(std::string_view bytes);

}  // namespace hotseam::recording
