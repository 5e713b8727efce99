// Single lines of a log. Each kind is known by its own shape, so any prefix may stand before it.
#pragma once

#include <optional>
#include <string_view>

#include "crash/hs_err/lines.hpp"
#include "crash/hs_err/log.hpp"

namespace hotseam::hs_err {

// "V  [libjvm.so+0x5c]  Symbol+0x2d  (file.cpp:3)" or "C  0x00007f00deadbeef". Fills in what the line itself says.
std::optional<NativeFrame> parse_native_frame(const PlainLine& line);

// A j, J, A or v frame.
bool is_java_frame(std::string_view text);

struct MapLine {
  uint64_t start = 0;
  MappedRange range;
  std::string path;
};

// A line of /proc/self/maps that names a file.
std::optional<MapLine> parse_map_line(const PlainLine& line, std::string_view raw);

struct DumpLine {
  uint64_t address = 0;
  std::string_view values;
};

// "0x00007f6889b1e8d0:   VALUE VALUE ..."
std::optional<DumpLine> parse_dump_line(std::string_view text);

// "linux-amd64", from the banner's or vm_info's line. Empty if it names none.
std::string_view platform_in(std::string_view text);

// "17.0.9+9" of "OpenJDK 64-Bit Server VM (17.0.9+9, mixed mode". Empty if it is cut short.
std::string_view release_in(std::string_view text);

}  // namespace hotseam::hs_err
