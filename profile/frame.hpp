// Functions, and the frames that run them.
#pragma once

#include <array>
#include <compare>
#include <string>
#include <string_view>
#include <tuple>

#include "recording/recording.hpp"

namespace hotseam {

enum class FrameKind : uint8_t {
  interpreted,
  c1,
  c2,
  java,  // of a tier that is not known
  inlined_java,
  native_method,
  native,
  inlined_native,
  jvm,
  inlined_jvm,
  stub,
  kernel,
  label,  // no code: what its caller was doing, or what befell it
  thread,
  marker,
};

struct KindName {
  std::string_view id;  // for the viewer
  std::string_view text;
};
// By FrameKind.
constexpr std::array<KindName, static_cast<size_t>(FrameKind::marker) + 1> kKindNames{{
    {"interpreted", "Java interpreted"},
    {"c1", "Java C1"},
    {"c2", "Java C2"},
    {"java", "Java"},
    {"inlined-java", "Java inlined"},
    {"native-method", "Java native method"},
    {"native", "native"},
    {"inlined-native", "native inlined"},
    {"jvm", "JVM"},
    {"inlined-jvm", "JVM inlined"},
    {"stub", "stub"},
    {"kernel", "kernel"},
    {"label", "label"},
    {"thread", "thread"},
    {"marker", "incomplete stack"},
}};

struct Function {
  enum class Language : uint8_t {
    java,
    native,
    compile_task,  // the Java method that a compiler is working on
    type,          // the class of an object or a lock, in `name`
    none,          // a stub, an address with no symbol, a label, a thread or a marker: `name` says it all
  };
  Language language = Language::none;
  std::string class_name;  // Java only: java/util/HashMap, with no run-specific number
  std::string name;        // put, or G1RemSet::scan_heap_roots
  std::string signature;   // a Java method's descriptor, or a native function's whole demangled name
  std::string library;     // libjvm.so; empty for Java code and stubs

  auto fields() const { return std::tie(language, class_name, name, signature, library); }
  auto operator<=>(const Function&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm on <=>
};

Function java_function(const recording::Method& method);

struct Frame {
  uint32_t function = 0;
  FrameKind kind = FrameKind::marker;
  Tier tier = Tier::interpreted;  // Java only; an inlined frame has the tier of the code that holds it
  bool osr = false;
  uint32_t file = 0;  // 0: not known
  uint32_t line = 0;  // 0: not known

  auto fields() const { return std::tie(function, kind, tier, osr, file, line); }
  auto operator<=>(const Frame&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm on <=>
};

struct FrameTables {
  std::vector<Function> functions;
  std::vector<std::string> files;  // the first is empty
  std::vector<Frame> frames;

  // "java/util/HashMap.java", or a native frame's path as its compiler saw it. Empty if it is not known.
  std::string source_path(const Frame& frame) const {
    const std::string& class_name = functions[frame.function].class_name;
    return frame.file == 0 ? "" : class_name.substr(0, class_name.rfind('/') + 1) + files[frame.file];
  }
};

}  // namespace hotseam
