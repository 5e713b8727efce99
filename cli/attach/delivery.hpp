// Makes the output here, of a recording that the agent writes where the JVM can: for a JVM that cannot reach the
// output's folder or the hotseam command.
#pragma once

#include "cli/attach/target.hpp"
#include "options/options.hpp"

namespace hotseam::cli {

// Where the output goes. The folder is held open from the start, and no link of the JVM's user is ever followed.
class Destination {
 public:
  // Fails unless the output can be written. It may be one of our streams.
  static Result<Destination> open(const Target& target, Options options);

  const std::string& output_path() const { return options_.file; }

  // Adds the symbols from the JVM's files and writes the output; with `is_whole`, the recording beside it first.
  Status deliver(const Target& target, const UniqueFd& recording, bool is_whole) const;

 private:
  Status open_folder(const Target& target, const std::string& path);
  Status check(const std::string& path) const;
  Status write(const std::string& path, std::string_view bytes) const;

  Options options_;
  Format format_ = Format::html;
  std::string recording_path_;
  Status keeps_recording_ = kOk;
  UniqueFd folder_;
};

// Starts a process that outlives this one, waits for the end of the run, delivers and removes the recording. If that
// has been moved by then, it leaves it to whoever moved it. With `keeps_streams` it keeps our output streams.
Result<pid_t> start_delivery_process(const Target& target, const PlacedFile& recording, const Destination& destination,
                                     bool keeps_streams);

bool has_delivery_process(const UniqueFd& recording);

// "-", /dev/stderr and the like mean a stream of this process, not of the JVM.
bool is_own_stream(const std::string& file);

// The option that names the output, made absolute, with %p and the like still in it.
std::string output_pattern(const Options& options);
// That with its patterns filled in.
Result<std::string> first_output(const Options& options, pid_t pid);

}  // namespace hotseam::cli
