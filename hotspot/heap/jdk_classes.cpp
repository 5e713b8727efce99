#include "hotspot/heap/jdk_classes.hpp"

#include "hotspot/code/method.hpp"
#include "hotspot/heap/class_view.hpp"
#include "hotspot/layout/vm_lookup.hpp"

namespace hotseam::hotspot {

Result<JdkClasses> JdkClasses::of(const VmStructs& structs, const VmLayout& vm) {
  const Result<ClassMetadata> metadata = read_class_metadata(structs);
  if (!metadata) return metadata.error();
  VmLookup lookup(structs);
  JdkClasses classes(vm, *metadata);
  classes.methods_ = lookup.offset({"InstanceKlass::_methods"});
  classes.code_ = lookup.offset({"Method::_code"});
  classes.method_size_ = lookup.size({"Method"});
  return lookup.if_complete(classes);
}

Address JdkClasses::find_class(const unwind::ProcessMemory& memory, std::string_view name) const {
  return find_subclass(memory, Reads(memory).word(classes_.object_class), name);
}

Address JdkClasses::find_subclass(const unwind::ProcessMemory& memory, Address parent, std::string_view name) const {
  constexpr int kMostClasses = 1 << 22;
  Reads in(memory);
  Address next = ClassView(in, classes_, parent).first_subclass();
  for (int i = 0; i < kMostClasses && next != 0; ++i, next = ClassView(in, classes_, next).next_sibling()) {
    if (in.equals(ClassView(in, classes_, next).name(), name)) return next;
  }
  return 0;
}

Address JdkClasses::find_method(const unwind::ProcessMemory& memory, Address holder, std::string_view name) const {
  Reads in(memory);
  const Address methods = in.word(holder + methods_);
  for (Address i = 0, count = in.u16(methods); i < count; ++i) {
    const MethodView view(memory, *vm_, in.word(methods + (i + 1) * kWord));
    const std::optional<MethodNames> names = view.valid() ? view.names() : std::nullopt;
    if (names && in.equals(names->name, name)) return view.address();
  }
  return 0;
}

bool JdkClasses::bind(const unwind::ProcessMemory& memory, Address holder, std::string_view name, void* function,
                      AddressRange libjvm) const {
  const Address place = place_of_native_function(find_method(memory, holder, name));
  if (!libjvm.contains(unwind::read_word(memory, place).value_or(0))) return false;
  *reinterpret_cast<void**>(place) = function;
  return true;
}

}  // namespace hotseam::hotspot
