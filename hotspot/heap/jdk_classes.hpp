// Finds the JDK's own classes and their methods in this process's JVM. From JDK 26 on, a jmethodID does not lead there.
#pragma once

#include "hotspot/layout/class_metadata.hpp"
#include "unwind/process_memory.hpp"

namespace hotseam::hotspot {

class JdkClasses {
 public:
  static Result<JdkClasses> of(const VmStructs& structs, const VmLayout& vm);

  const ClassMetadata& metadata() const { return classes_; }

  // These give 0 if there is none. The class must be loaded, and extend Object. The method is the first of that name.
  Address find_class(const unwind::ProcessMemory& memory, std::string_view name) const;
  Address find_subclass(const unwind::ProcessMemory& memory, Address parent, std::string_view name) const;
  Address find_method(const unwind::ProcessMemory& memory, Address holder, std::string_view name) const;

  // Where a Method keeps its nmethod, and a native one its function.
  Address place_of_code(Address method) const { return method + code_; }
  Address place_of_native_function(Address method) const { return method + method_size_; }

  // Sets a native method's function directly, since RegisterNatives would print a warning. The method must never have
  // run, so that it still points to the code in `libjvm` that throws UnsatisfiedLinkError.
  bool bind(const unwind::ProcessMemory& memory, Address holder, std::string_view name, void* function,
            AddressRange libjvm) const;

 private:
  JdkClasses(const VmLayout& vm, const ClassMetadata& classes) : vm_(&vm), classes_(classes) {}

  const VmLayout* vm_;
  ClassMetadata classes_;
  Offset methods_ = 0;
  Offset code_ = 0;
  Offset method_size_ = 0;
};

}  // namespace hotseam::hotspot
