// What can be logged, and whether it is wanted. All of this may be used in a signal handler.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace hotseam::xlog {

enum class Level : uint8_t { off, error, warning, info, debug, trace };
constexpr auto kLevelNames = std::to_array<std::string_view>({"off", "error", "warning", "info", "debug", "trace"});

struct TagSetSpec {
  std::string_view name;
  std::string_view help;
};

// The tags are the words of these names. List a set only if something logs to it.
constexpr auto kTagSets = std::to_array<TagSetSpec>({
    {"deoptimization", "traps, deoptimized frames and invalidated code; debug adds scopes, trace values"},
    {"deoptimization+oops", "at trace, the fields of each object in a rebuilt frame"},
    {"dwarf", "which files give native names and lines"},
    {"dwarf+time", "the steps of symbolizing, and their times"},
    {"hotseam", "the notes, warnings and errors that also go to standard error"},
    {"logging", "the log's own outputs, and lines that it dropped"},
    {"sampler", "the clock, the signal, degradations, start and stop"},
    {"sampler+chunk", "each write to the recording"},
    {"sampler+thread", "threads that start, get a name and end"},
    {"unwind", "broken walks and copied stacks"},
    {"unwind+module", "native libraries as the walker meets them"},
});

using Levels = std::array<Level, kTagSets.size()>;

struct TagSet {
  // A name that is not in kTagSets does not compile.
  consteval TagSet(const char* name) {
    while (kTagSets[index].name != name) ++index;
  }
  size_t index = 0;
};

// For each tag set, the finest level that any output takes.
inline std::array<std::atomic<Level>, kTagSets.size()> g_finest_levels{};
// Lines that wait for an output, or are on their way to it.
inline std::atomic<uint64_t> g_unwritten_lines{0};

inline bool enabled(Level level, TagSet tags) {
  return level <= g_finest_levels[tags.index].load(std::memory_order_relaxed);
}

}  // namespace hotseam::xlog
