// Makes some methods of a class report each call: see timed_code.hpp.
#pragma once

#include <optional>

#include "agent/bytecode/class_file.hpp"

namespace hotseam::agent {

// Every class loader and module can see a class in java.lang.
constexpr const char* kSpanHelperClass = "java/lang/HotseamSpans";

struct DeclaredMethod {
  static constexpr uint16_t kStatic = 0x8, kSynchronized = 0x20, kBridge = 0x40, kNative = 0x100, kAbstract = 0x400;

  MethodName name;
  uint16_t access = 0;
};

struct MethodChooser {
  // Gives the number of the span's name, or nothing to leave the method alone.
  std::function<std::optional<uint16_t>(const DeclaredMethod&)> choose;
  // For a chosen method that stays as it is.
  std::function<void(const DeclaredMethod&, const Error&)> refuse;
};

// The new class file, or nothing if no method has changed.
Result<std::optional<std::string>> with_timed_methods(std::string_view class_file, const MethodChooser& chooser);

// Empty if it cannot be read.
std::string_view class_name_in(std::string_view class_file);

}  // namespace hotseam::agent
