#include "symbols/dwarf/self_contained_unit.hpp"

#include <dwarf.h>

#include <cstdint>

#include "base/byte_reader.hpp"

namespace hotseam::symbols {
namespace {

uint64_t abbreviations_offset(ByteReader header) {
  const bool is_dwarf64 = header.fixed<uint32_t>() == UINT32_MAX;
  if (is_dwarf64) header.fixed<uint64_t>();
  if (header.fixed<uint16_t>() >= 5) header.bytes(2);  // the unit's type and the size of an address
  return is_dwarf64 ? header.fixed<uint64_t>() : header.fixed<uint32_t>();
}

}  // namespace

bool is_self_contained(std::string_view unit, std::string_view abbreviations) {
  ByteReader reader(abbreviations);
  reader.bytes(abbreviations_offset(ByteReader(unit)));
  while (reader.uleb128() != 0) {
    reader.uleb128();  // the tag
    reader.bytes(1);   // whether it has children
    for (uint64_t name = 1, form = 1; name != 0 || form != 0;) {
      name = reader.uleb128();
      form = reader.uleb128();
      if (form == DW_FORM_ref_addr || form == DW_FORM_ref_sig8 || form == DW_FORM_indirect) return false;
      if (form == DW_FORM_implicit_const) reader.uleb128();
    }
  }
  return reader.ok();
}

}  // namespace hotseam::symbols
