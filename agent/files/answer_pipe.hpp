#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string>

#include "base/held_file.hpp"
#include "base/standard_streams.hpp"

namespace hotseam::agent {

// For a short answer from a command, which is read once that has ended. Neither side ever blocks.
class AnswerPipe {
 public:
  AnswerPipe() {
    const ClosedStreamGuard guard;
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return;
    reading_ = HeldFile(UniqueFd(ends[0]));
    writing_ = HeldFile(UniqueFd(ends[1]));
  }

  // The command's end, or -1 if there is no pipe.
  int fd() const { return writing_.fd(); }

  std::string read() const {
    std::string text(4096, '\0');
    // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): the pipe never blocks.
    text.resize(std::max<ssize_t>(::read(reading_.fd(), text.data(), text.size()), 0));
    return text;
  }

 private:
  HeldFile reading_;
  HeldFile writing_;
};

}  // namespace hotseam::agent
