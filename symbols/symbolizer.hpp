#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "symbols/aranges_cache.hpp"
#include "symbols/frame.hpp"
#include "symbols/function_name.hpp"

namespace hotseam::symbols {

// A binary as it was seen at run time.
struct BinaryId {
  std::string path;      // "[vdso]" stands for the running kernel's
  std::string build_id;  // raw bytes; empty if it has none. A file with another build-id is never used.
};

// The binary that is at `path` now. If it cannot be read, a look-up says why.
BinaryId identify(const std::string& path);

struct TimedStep {
  std::string name;
  uint64_t nanoseconds = 0;
};

struct Symbolized {
  // For each address, its functions from the innermost; all but the last are inlined. Empty if there is no symbol.
  std::vector<std::vector<Frame>> frames;
  bool has_dwarf = false;
  // Why names or lines are missing or in doubt, worded for the user. Merely having no DWARF is not listed.
  std::vector<std::string> problems;
  // Where the look-up's time went, in order.
  std::vector<TimedStep> steps;
};

struct Settings {
  std::vector<std::string> debug_folders{"/usr/lib/debug"};
  // Where the aranges cache gets its memory. With none, look-ups scan instead.
  Reallocate aranges_memory = &std::realloc;
  // Whether to ask the servers in DEBUGINFOD_URLS for DWARF that is not on the disk.
  bool debuginfod = false;
};

// Keeps a binary's files and caches from one batch of look-ups to the next. For one thread at a time.
class Symbolizer {
 public:
  explicit Symbolizer(const BinaryId& binary, const Settings& settings = {});
  ~Symbolizer();

  // Looks up file addresses exactly as given: the caller takes 1 off a return address.
  Symbolized look_up(std::span<const uint64_t> addresses);

 private:
  struct Sources;
  std::unique_ptr<Sources> sources_;
};

// One batch with the default settings.
Symbolized symbolize(const BinaryId& binary, std::span<const uint64_t> addresses);

}  // namespace hotseam::symbols
