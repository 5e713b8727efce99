// What we add to a log: each native frame's functions and lines, or the reason why it has none.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "crash/hs_err/code.hpp"
#include "crash/hs_err/libraries.hpp"
#include "crash/hs_err/log.hpp"
#include "symbols/common/frame.hpp"

namespace hotseam::hs_err {

constexpr std::string_view kOtherPlatform = "the log is from another platform";

struct Location {
  std::string library;
  std::optional<uint64_t> offset;
  bool is_exact = false;                  // looked up as it is, and not one byte before
  std::vector<symbols::Frame> functions;  // from the innermost; all but the last are inlined
  std::string unresolved;                 // why there is no source line; empty if there is one
  // HotSpot printed a neighbour: the nearest exported symbol, or the one after a call that never returns.
  bool is_misnamed = false;
};

// A frame that HotSpot may have dropped.
struct Guess {
  size_t callee = 0;             // the log's frame that it comes after
  std::optional<uint64_t> slot;  // none for the link register
  Location location;
};

struct LibraryReport {
  std::string name;
  Library::State state = Library::State::missing;
  std::string path;  // empty if no file is used
  std::string build_id;
  std::vector<std::string> agrees_in;
};

struct Note {
  std::string text;
  bool is_warning = false;
};

struct Annotation {
  std::vector<Location> frames;  // one for each of the crash's
  std::vector<Guess> guesses;    // from the top of the stack
  std::vector<LibraryReport> libraries;
  std::vector<Note> notes;
};

// One for each crash. Each file gets a single batch of look-ups.
std::vector<Annotation> annotate(const Log& log, const SearchPaths& paths);

}  // namespace hotseam::hs_err
