// A process may start with 0, 1 or 2 closed, or close them later. The next file that anybody opens then gets that
// number, so we neither take it for a file of ours nor write to it once it is another file.
#pragma once

#include <array>
#include <optional>

#include "base/file.hpp"

namespace hotseam {

// While it lives, no file gets the number of a closed stream. Such a stream still fails as a closed one does, and is
// closed in a program that this process executes.
class ClosedStreamGuard {
 public:
  ClosedStreamGuard();
  ClosedStreamGuard(const ClosedStreamGuard&) = delete;
  ClosedStreamGuard& operator=(const ClosedStreamGuard&) = delete;
  ~ClosedStreamGuard();

 private:
  std::array<int, 3> placeholders_{-1, -1, -1};
};

// What each stream led to when it was remembered; an id that no file has if it was not the process's stream.
inline std::optional<std::array<FileId, 3>> g_standard_streams;

// For the agent, before it starts any thread.
void remember_standard_streams(bool application_has_run);

// False for 0, 1 or 2 if that is no longer the stream that was remembered.
bool is_original_stream(int fd);

// Points the streams from 0 to `last` at /dev/null. It is safe in a signal handler.
bool detach_streams(int last = 2);

// As write_all, but fails if it is not the original stream.
bool write_to_stream(int fd, std::string_view bytes);

}  // namespace hotseam
