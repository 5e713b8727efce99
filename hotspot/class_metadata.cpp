#include "hotspot/class_metadata.hpp"

#include <initializer_list>

namespace hotseam::hotspot {

Result<ClassMetadata> read_class_metadata(const VmStructs& structs) {
  using Kind = VmStructs::Kind;
  // The names that one thing has had, the latest first.
  using Names = std::initializer_list<std::string_view>;
  std::string missing;
  const auto need = [&](Kind kind, Names names) -> int64_t {
    for (const std::string_view name : names) {
      if (const std::optional<int64_t> value = structs.find(kind, name)) return *value;
    }
    if (missing.empty()) missing = *names.begin();
    return 0;
  };
  const auto offset = [&](Names names) { return static_cast<Offset>(need(Kind::offset, names)); };
  const auto size = [&](Names names) { return static_cast<Offset>(need(Kind::size, names)); };
  const auto address = [&](Names names) { return static_cast<Address>(need(Kind::address, names)); };

  const ClassMetadata metadata{
      .object_class = address({"vmClasses::_klasses[static_cast<int>(vmClassID::Object_klass_knum)]",
                               "SystemDictionary::_well_known_klasses[SystemDictionary::Object_klass_knum]"}),
      .vm_symbols = address({"Symbol::_vm_symbols[0]", "vmSymbols::_symbols[0]"}),
      .vm_symbol_count = static_cast<uint32_t>(need(Kind::constant, {"vmSymbols::SID_LIMIT"})),
      .name = offset({"Klass::_name"}),
      .super = offset({"Klass::_super"}),
      .first_subclass = offset({"Klass::_subklass"}),
      .next_sibling = offset({"Klass::_next_sibling"}),
      .access_flags = offset({"Klass::_access_flags"}),
      .layout_helper = offset({"Klass::_layout_helper"}),
      .constants = offset({"InstanceKlass::_constants"}),
      .fields = offset({"InstanceKlass::_fieldinfo_stream", "InstanceKlass::_fields"}),
      .fields_are_stream = structs.find(Kind::offset, "InstanceKlass::_fieldinfo_stream").has_value(),
      .vtable = size({"InstanceKlass"}),
      .vtable_size = offset({"Klass::_vtable_len", "InstanceKlass::_vtable_len"}),
      .itable_size = offset({"InstanceKlass::_itable_len"}),
      .oop_maps_size = offset({"InstanceKlass::_nonstatic_oop_map_size"}),
      .array_data = offset({"Array<u2>::_data"}),
      .pool_length = offset({"ConstantPool::_length"}),
      .pool_entries = size({"ConstantPool"}),
      .symbol_length = offset({"Symbol::_length"}),
      .symbol_body = offset({"Symbol::_body"}),
      .flags = {.table = address({"JVMFlag::flags", "Flag::flags"}),
                .count = address({"JVMFlag::numFlags", "Flag::numFlags"}),
                .size = size({"JVMFlag", "Flag"}),
                .name = offset({"JVMFlag::_name", "Flag::_name"}),
                .value = offset({"JVMFlag::_addr", "Flag::_addr"})}};

  if (missing.empty()) return metadata;
  return Error{"this JVM does not describe " + missing + "; hotseam supports HotSpot of JDK 8, 11, 17, 21 and 25"};
}

}  // namespace hotseam::hotspot
