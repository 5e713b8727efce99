#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "symbols/common/frame.hpp"
#include "symbols/common/function_name.hpp"
#include "symbols/common/step_timer.hpp"
#include "symbols/dwarf/settings.hpp"
#include "symbols/index/symbol_index.hpp"

namespace hotseam::symbols {

// A binary as it was seen at run time.
struct BinaryId {
  std::string path;      // "[vdso]" stands for the running kernel's
  std::string build_id;  // raw bytes; empty if it has none. A file with another build-id is never used.
  // The caller has found that the file is the one. It may have a build-id that no segment names, as gVisor's vDSO has.
  bool is_checked = false;
};

// The binary that is at `path` now. If it cannot be read, a look-up says why.
BinaryId identify(const std::string& path);

struct Symbolized {
  // For each address, its functions from the innermost; all but the last are inlined. Empty if there is no symbol.
  std::vector<std::vector<Frame>> frames;
  bool has_dwarf = false;
  // Why names or lines are missing or in doubt, worded for the user. Merely having no DWARF is not listed.
  std::vector<std::string> problems;
  // Where the look-up's time went, in order.
  std::vector<TimedStep> steps;
  // How much of .debug_info this Symbolizer has had to inflate so far.
  uint64_t info_bytes_inflated = 0;
};

struct Indexed {
  std::string path;
  bool has_dwarf = false;
  std::vector<std::string> problems;
};

// Keeps a binary's files and caches from one batch of look-ups to the next. For one thread at a time.
class Symbolizer {
 public:
  explicit Symbolizer(const BinaryId& binary, const Settings& settings = {});
  ~Symbolizer();

  // Looks up file addresses exactly as given: the caller takes 1 off a return address.
  Symbolized look_up(std::span<const uint64_t> addresses);

  // Has the cache keep the symbol tables, if look-ups had to read them. That takes several times as long as reading
  // them, so it is for a caller that is likely to come again.
  void keep_symbols();

  // Completes the binary's index in the cache. `progress` is told how much is done, from 0 to 1, by any thread.
  Result<Indexed> build_index(const std::function<void(double)>& progress = {});

 private:
  struct Sources;
  std::unique_ptr<Sources> sources_;
};

// One batch with the default settings.
Symbolized symbolize(const BinaryId& binary, std::span<const uint64_t> addresses);

}  // namespace hotseam::symbols
