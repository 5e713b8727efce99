// The formats of outputs. A row's writer is output::write_ID.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// The id, the option that asks for it, its endings, what it is, and its traits. It is a macro since the agent knows
// the formats but must not link their writers.
#define HOTSEAM_WRITTEN_FORMATS(ROW)                                                                     \
  ROW(html, "flamegraph", {".html"}, "write a flame graph (.html)", kHasEveryEvent)                      \
  ROW(collapsed, "collapsed", {".collapsed", ".folded"}, "write collapsed stacks (.collapsed, .folded)") \
  ROW(text, "summary", {".txt"}, "write the text summary (.txt)")                                        \
  ROW(svg, "svg", {".svg"}, "write a static flame graph (.svg)")                                         \
  ROW(pprof, "pprof", {".pb.gz"}, "write a pprof profile (.pb.gz)", kIsBinary | kMayPickEvent)           \
  ROW(otlp, "otlp", {".otlp"}, "write OpenTelemetry profiles (.otlp)", kIsBinary | kMayPickEvent)        \
  ROW(jfr, "jfr", {".jfr"}, "write a Flight Recorder file (.jfr)", kIsBinary | kHasEveryEvent)           \
  ROW(speedscope, "speedscope", {".speedscope.json"}, "write a speedscope profile (.speedscope.json)")

namespace hotseam {

#define HOTSEAM_FORMAT_ID(id, ...) id,
enum class Format : uint8_t { HOTSEAM_WRITTEN_FORMATS(HOTSEAM_FORMAT_ID) recording };

constexpr unsigned kIsBinary = 1;
constexpr unsigned kHasEveryEvent = 2;
constexpr unsigned kMayPickEvent = 4;  // it has every event, unless one is picked

struct FormatKind {
  Format format;
  std::string_view option;
  std::array<std::string_view, 2> endings;  // the first is the usual one
  std::string_view help;
  unsigned traits = 0;
};

#define HOTSEAM_FORMAT_KIND(id, ...) {Format::id, __VA_ARGS__},
inline constexpr auto kFormatKinds = std::to_array<FormatKind>(
    {HOTSEAM_WRITTEN_FORMATS(HOTSEAM_FORMAT_KIND){Format::recording, "", {".hsr"}, "", kIsBinary | kHasEveryEvent}});

constexpr const FormatKind& kind_of(Format format) {
  return kFormatKinds[static_cast<size_t>(format)];
}

constexpr bool has_trait(Format format, unsigned trait) {
  return (kind_of(format).traits & trait) != 0;
}

}  // namespace hotseam
