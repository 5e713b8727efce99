#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "symbols/aranges_cache.hpp"
#include "symbols/dwarf_image.hpp"
#include "symbols/dwarf_reader.hpp"
#include "symbols/frame.hpp"

namespace hotseam::symbols {

// The DWARF of one binary. Sorts a batch of addresses by unit, and shares the units out among threads.
class DebugInfo {
 public:
  DebugInfo(DwarfImage image, std::optional<DwarfImage> supplement, Reallocate aranges_memory);
  DebugInfo(const DebugInfo&) = delete;
  DebugInfo& operator=(const DebugInfo&) = delete;

  // For each address its frames from the innermost, as UnitReader gives them; none if no unit covers it.
  std::vector<std::vector<Frame>> look_up(std::span<const uint64_t> addresses, std::vector<std::string>& problems);

 private:
  std::optional<uint64_t> find_unit(uint64_t address);
  RangeVisitor only_code(const RangeVisitor& visit);

  DwarfImage image_;
  std::optional<DwarfImage> supplement_;
  std::deque<DwarfReader> readers_;  // one for each thread
  // .debug_aranges is small and is asked first. clang writes none, so after a miss the units are asked themselves.
  ArangesCache listed_ranges_;
  ArangesCache unit_ranges_;
  bool all_units_readable_ = true;
};

}  // namespace hotseam::symbols
