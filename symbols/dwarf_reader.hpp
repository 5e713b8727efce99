#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

#include "symbols/aranges_cache.hpp"
#include "symbols/dwarf_image.hpp"
#include "symbols/unit_reader.hpp"

namespace hotseam::symbols {

// One thread's view of a file's DWARF: its own libdw handle, and the units that it has read lately.
class DwarfReader {
 public:
  // `supplement` is null if there is none. Both must outlive the reader.
  DwarfReader(const DwarfImage& image, const DwarfImage* supplement) : image_(image), supplement_(supplement) {}

  // Visits the ranges that the units give for themselves. False if not all units can be read.
  bool scan_units(const RangeVisitor& visit);

  // The unit at this offset in .debug_info, valid until the next call. Null if none can be read there.
  UnitReader* unit_at(uint64_t offset);

 private:
  struct Session {
    DwarfHandle supplement;
    DwarfHandle handle;
    std::unordered_map<uint64_t, UnitReader> units;
    size_t line_count = 0;
  };

  Session& session();

  const DwarfImage& image_;
  const DwarfImage* supplement_;
  std::optional<Session> session_;
};

}  // namespace hotseam::symbols
