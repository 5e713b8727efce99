#pragma once

#include "agent/files/file_names.hpp"
#include "base/held_file.hpp"

namespace hotseam::agent {

// The recording, open for appending, and the place of the output that is made from it. If either cannot be where it
// was asked for, at the start or later, it goes to the temporary folder, so the paths may change with each `append`.
class OutputFiles {
 public:
  enum class Chunk : uint8_t { ordinary, last_of_file, last_of_run };

  // The absolute name of the output that the options ask for. Fails only if they are mistaken.
  static Result<std::string> output_name_for(const Options& options);
  // The same if it can be written. Nothing is changed.
  static Result<std::string> output_path_for(const Options& options);
  // Opens the recording in the place that was asked for. A failure is in `status`.
  static OutputFiles open(const Options& options);
  // Empties the recording, unless another process is writing it. One that was not finished is set aside.
  static OutputFiles open_at(FilePaths paths);
  static OutputFiles failed(FilePaths paths, Error error);

  // After opening: puts what cannot be written into the temporary folder.
  void fall_back();
  // For a loop that has warned of its trouble in an earlier period.
  void silence() { is_silent_ = true; }
  bool is_silent() const { return is_silent_; }

  const FilePaths& paths() const { return paths_; }
  const std::string& output_path() const { return paths_.output; }
  const std::string& recording_path() const { return paths_.recording; }
  // The first failure with no fallback. Later chunks depend on earlier ones, so nothing is written after it.
  const Status& status() const { return status_; }
  bool is_taken() const { return is_taken_; }
  // Whether there is a recording to convert.
  bool has_content() const { return size_ != 0; }
  bool is_displaced() const { return paths_ != wanted_; }
  // Whether chunks wait in memory for room on the disk.
  bool has_backlog() const { return !backlog_.empty(); }

  // The last chunk closes the file.
  Status append(std::string_view chunk, Chunk kind = Chunk::ordinary);
  void close();
  // Renames the closed recording to lie beside that output, where it can. Gives its path.
  std::string move_beside(const std::string& output_path) const;

 private:
  Status write_backlog(Chunk kind);
  Status write_to_file();
  Status keep_reachable(Chunk kind);
  Status move_to(const std::string& path, mode_t mode);
  Status move_to_temporary_folder();
  bool move_back(bool makes_folder);
  Status place_output();
  std::string describe_displacement() const;
  void open_spare();
  void warn(const std::string& message) const;

  FilePaths wanted_;
  FilePaths paths_;
  Status status_ = kOk;
  bool is_taken_ = false;
  bool is_silent_ = false;
  bool is_disk_full_ = false;
  bool was_removed_ = false;      // from the place that was asked for
  bool is_without_name_ = false;  // deleted, and the temporary folder could not take it
  std::optional<FileId> stream_;  // what the output's descriptor led to at the start, if it names one
  HeldFile file_;
  HeldFile spare_;  // a copy with no name, for when somebody truncates the file
  uint64_t size_ = 0;
  std::string backlog_;
  uint64_t next_move_ns_ = 0;
};

}  // namespace hotseam::agent
