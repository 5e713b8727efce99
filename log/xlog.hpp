// The process's log, in the manner of HotSpot's -Xlog. Of all this, only `enabled` is for signal handlers.
#pragma once

#include "log/event.hpp"
#include "log/log_file.hpp"

// HOTSEAM_XLOG(debug, "sampler+thread", text) evaluates `text` only if some output wants it. An Origin may come before
// the text, for something that happened earlier or on another thread.
#define HOTSEAM_XLOG(level, tag_set, ...)                                            \
  do {                                                                               \
    constexpr ::hotseam::xlog::TagSet kXlogTags(tag_set);                            \
    if (::hotseam::xlog::enabled(::hotseam::xlog::Level::level, kXlogTags)) {        \
      ::hotseam::xlog::write(::hotseam::xlog::Level::level, kXlogTags, __VA_ARGS__); \
    }                                                                                \
  } while (false)

namespace hotseam::xlog {

// Opens the outputs. The agent's threads for them block every signal but faults and `sample_signal`.
Status start(const Config& config, Role role, int sample_signal = 0);
// Flushes, and ends the threads and closes the files of `start`, which may then be called again. Other threads may log
// meanwhile. A thread that is stuck in a write ends when that does.
void stop();

void write(const Event& event);
void write(Level level, TagSet tags, std::string text);
void write(Level level, TagSet tags, const Origin& origin, std::string text);

// Rescues the lines of files that have been deleted since their last write.
void keep_files_reachable();

// Waits up to a second for the queues to empty, and less if that was in vain before. Gives the lines left in them.
uint64_t flush();

uint64_t dropped_lines();

// The flags that make a converter add its lines to this process's ordinary files and standard error.
std::vector<std::string> converter_flags();

}  // namespace hotseam::xlog
