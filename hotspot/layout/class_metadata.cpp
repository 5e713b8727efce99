#include "hotspot/layout/class_metadata.hpp"

#include "hotspot/layout/vm_lookup.hpp"

namespace hotseam::hotspot {

Result<ClassMetadata> read_class_metadata(const VmStructs& structs) {
  VmLookup vm(structs);
  const ClassMetadata metadata{
      .object_class = vm.address({"vmClasses::_klasses[static_cast<int>(vmClassID::Object_klass_knum)]",
                                  "SystemDictionary::_well_known_klasses[SystemDictionary::Object_klass_knum]"}),
      .vm_symbols = vm.address({"Symbol::_vm_symbols[0]", "vmSymbols::_symbols[0]"}),
      .vm_symbol_count = static_cast<uint32_t>(vm.constant({"vmSymbols::SID_LIMIT"})),
      .name = vm.offset({"Klass::_name"}),
      .super = vm.offset({"Klass::_super"}),
      .first_subclass = vm.offset({"Klass::_subklass"}),
      .next_sibling = vm.offset({"Klass::_next_sibling"}),
      .access_flags = vm.offset({"InstanceKlass::_access_flags", "Klass::_access_flags"}),
      .layout_helper = vm.offset({"Klass::_layout_helper"}),
      .constants = vm.offset({"InstanceKlass::_constants"}),
      .fields = vm.offset({"InstanceKlass::_fieldinfo_stream", "InstanceKlass::_fields"}),
      .fields_are_stream = vm.has("InstanceKlass::_fieldinfo_stream"),
      .vtable = vm.size({"InstanceKlass"}),
      .vtable_size = vm.offset({"Klass::_vtable_len", "InstanceKlass::_vtable_len"}),
      .itable_size = vm.offset({"InstanceKlass::_itable_len"}),
      .oop_maps_size = vm.offset({"InstanceKlass::_nonstatic_oop_map_size"}),
      .array_data = vm.offset({"Array<u2>::_data"}),
      .pool_length = vm.offset({"ConstantPool::_length"}),
      .pool_entries = vm.size({"ConstantPool"}),
      .symbol_length = vm.offset({"Symbol::_length"}),
      .symbol_body = vm.offset({"Symbol::_body"}),
      .flags = {.table = vm.address({"JVMFlag::flags", "Flag::flags"}),
                .count = vm.address({"JVMFlag::numFlags", "Flag::numFlags"}),
                .size = vm.size({"JVMFlag", "Flag"}),
                .name = vm.offset({"JVMFlag::_name", "Flag::_name"}),
                .value = vm.offset({"JVMFlag::_addr", "Flag::_addr"})}};
  return vm.if_complete(metadata);
}

}  // namespace hotseam::hotspot
