// later_copies RECORDING COUNT FOLDER writes so many copies of a finished recording, each beginning as the last ends.
#include <cstdio>
#include <cstdlib>

#include "base/file.hpp"
#include "recording/encode.hpp"
#include "recording/reader.hpp"

namespace hotseam {
namespace {

Status write_copies(const std::string& path, long count, const std::string& folder) {
  const Result<std::string> bytes = read_file(path);
  if (!bytes) return bytes.error();
  Result<recording::RecordingFile> file = recording::read_recording(*bytes);
  if (!file) return file.error();
  recording::Recording& period = file->recording;
  recording::apply_finish(std::move(file->finish).value_or(recording::Finish{}), period);
  period.run.sources.clear();
  for (long copy = 0; copy < count; ++copy) {
    const Result<std::string> encoded = recording::encode_recording(period);
    if (!encoded) return encoded.error();
    if (Status written = replace_file(folder + "/" + std::to_string(copy) + ".hsr", *encoded); !written) return written;
    period.run.start_unix_ns += static_cast<int64_t>(period.run.duration_ns);
  }
  return kOk;
}

}  // namespace
}  // namespace hotseam

int main(int count, char** words) try {
  const hotseam::Status status = count != 4
                                     ? hotseam::Error{"usage: later_copies RECORDING COUNT FOLDER"}
                                     : hotseam::write_copies(words[1], std::strtol(words[2], nullptr, 10), words[3]);
  if (!status) std::fprintf(stderr, "%s\n", status.error().message.c_str());
  return status ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
