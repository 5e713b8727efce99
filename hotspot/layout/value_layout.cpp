#include "hotspot/layout/value_layout.hpp"

#include "hotspot/layout/vm_flags.hpp"
#include "hotspot/layout/vm_lookup.hpp"

namespace hotseam::hotspot {
namespace {

ValueLayout::Frames frames_layout(VmLookup& vm) {
  const Offset element_size = vm.size({"vframeArrayElement"});
  // The type ends in an array that is declared with one element.
  return {.elements = vm.size({"vframeArray"}) - element_size,
          .element_size = element_size,
          .bci = vm.offset({"vframeArrayElement::_bci"}),
          .method = vm.offset({"vframeArrayElement::_method"}),
          .lock_size = vm.size({"BasicObjectLock"}),
          .lock_object = vm.offset({"BasicObjectLock::_obj"})};
}

ValueLayout::Scopes scopes_layout(VmLookup& vm) {
  const auto constant = [&](std::string_view name) { return static_cast<uint32_t>(vm.constant({name})); };
  return {.pc_desc_objects = vm.offset({"PcDesc::_obj_decode_offset"}),
          .location_type_mask = constant("Location::TYPE_MASK"),
          .invalid = constant("Location::invalid"),
          .oop = constant("Location::oop"),
          .narrow_oop = constant("Location::narrowoop"),
          .whole_long = constant("Location::lng"),
          .whole_double = constant("Location::dbl"),
          // Nothing exported tells of merges, but they came in JDK 22 as this did.
          .has_merges = vm.has("ConstantPoolCache::_resolved_field_entries")};
}

ValueLayout::Tables tables_layout(VmLookup& vm) {
  const auto has = [&](const std::string& what) {
    return static_cast<uint16_t>(vm.constant({"ConstMethodFlags::_misc_has_" + what, "ConstMethod::_has_" + what}));
  };
  return {.size_in_words = vm.offset({"ConstMethod::_constMethod_size"}),
          .max_locals = vm.offset({"ConstMethod::_max_locals"}),
          .parameter_slots = vm.offset({"ConstMethod::_size_of_parameters"}),
          .annotations = static_cast<uint16_t>(has("method_annotations") | has("parameter_annotations") |
                                               has("type_annotations") | has("default_annotations")),
          .generic_signature = has("generic_signature"),
          .parameters = has("method_parameters"),
          .checked_exceptions = has("checked_exceptions"),
          .handlers = has("exception_table"),
          .variables = has("localvariable_table")};
}

// Since JDK 21, one kind of entry after another has got an array of its own.
ValueLayout::CacheEntries cache_entries(VmLookup& vm, const std::string& field, const std::string& type) {
  const std::string array = "ConstantPoolCache::" + field;
  if (vm.has(array)) return {vm.offset({array}), kWord, vm.size({type}), vm.offset({type + "::_cpool_index"})};
  return {kAbsent, vm.size({"ConstantPoolCache"}), vm.size({"ConstantPoolCacheEntry"}),
          vm.offset({"ConstantPoolCacheEntry::_indices"})};
}

ValueLayout::Heap::ZgcVariable zgc_variable(VmLookup& vm, const std::string& type, const std::string& field) {
  if (!vm.has(type + "::" + field)) return {};
  return {vm.address({type + "::_instance_p"}), vm.offset({type + "::" + field})};
}

ValueLayout::Heap heap_layout(VmLookup& vm, const VmLayout& layout) {
  const auto flag = [&](std::string_view name) {
    const std::optional<BoolFlag> found = find_bool_flag(layout, name);
    return found ? reinterpret_cast<Address>(found->value) : 0;
  };
  const bool has_both_zgcs = vm.has("XGlobalsForVMStructs::_instance_p");
  return {.compressed_oops = flag("UseCompressedOops"),
          .compressed_classes = flag("UseCompressedClassPointers"),
          .compact_headers = flag("UseCompactObjectHeaders"),
          .shenandoah = flag("UseShenandoahGC"),
          .zgc = flag("UseZGC"),
          .generational_zgc = has_both_zgcs ? flag("ZGenerational") : 0,
          .class_base = vm.address({"CompressedKlassPointers::_base", "CompressedKlassPointers::_narrow_klass._base",
                                    "Universe::_narrow_klass._base"}),
          .class_shift = vm.address({"CompressedKlassPointers::_shift", "CompressedKlassPointers::_narrow_klass._shift",
                                     "Universe::_narrow_klass._shift"}),
          .first_super = vm.offset({"Klass::_primary_supers[0]"}),
          .single_generation_bad_mask = has_both_zgcs ? zgc_variable(vm, "XGlobalsForVMStructs", "_XAddressBadMask")
                                                      : zgc_variable(vm, "ZGlobalsForVMStructs", "_ZAddressBadMask"),
          .load_bad_mask = zgc_variable(vm, "ZGlobalsForVMStructs", "_ZPointerLoadBadMask"),
          .load_shift = zgc_variable(vm, "ZGlobalsForVMStructs", "_ZPointerLoadShift")};
}

}  // namespace

Result<ValueLayout> read_value_layout(const VmStructs& structs, const VmLayout& layout) {
  const Result<ClassMetadata> classes = read_class_metadata(structs);
  if (!classes) return classes.error();
  if (layout.thread.object == kAbsent || layout.flags.count == 0) return Error{"this JVM's objects cannot be read"};
  VmLookup vm(structs);
  const ValueLayout values{.vm = layout,
                           .classes = *classes,
                           .frames = frames_layout(vm),
                           .scopes = scopes_layout(vm),
                           .tables = tables_layout(vm),
                           .pool = {.tags = vm.offset({"ConstantPool::_tags"}),
                                    .cache = vm.offset({"ConstantPool::_cache"}),
                                    .fields = cache_entries(vm, "_resolved_field_entries", "ResolvedFieldEntry"),
                                    .methods = cache_entries(vm, "_resolved_method_entries", "ResolvedMethodEntry"),
                                    .call_sites = cache_entries(vm, "_resolved_indy_entries", "ResolvedIndyEntry"),
                                    .classes_are_apart = vm.has("ConstantPool::_resolved_klasses")},
                           .heap = heap_layout(vm, layout)};
  return vm.if_complete(values);
}

}  // namespace hotseam::hotspot
