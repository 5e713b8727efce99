#include "profile/names.hpp"

#include <algorithm>
#include <array>

#include "base/file.hpp"
#include "base/perf_events.hpp"
#include "profile/import/lines.hpp"

namespace hotseam::output {
namespace {

constexpr std::string_view kDigits = "0123456789";

bool made_of(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

// Takes off a hidden class's address (JDK 11 and later) or an anonymous class's hash code (JDK 8).
std::string_view without_identity(std::string_view name) {
  const size_t separator = name.find_last_of("/+.");
  if (separator == std::string_view::npos) return name;
  const std::string_view stem = name.substr(0, separator);
  const std::string_view tail = name.substr(separator + 1);
  const bool address = tail.starts_with("0x") && made_of(tail.substr(2), "0123456789abcdef");
  // An obfuscator may call a class "com/acme/1", but a package has no $ in its name.
  const bool hash = made_of(tail, kDigits) && (stem.find('$') != std::string_view::npos || stem.ends_with("Invoker"));
  return address || hash ? stem : name;
}

// Readers of collapsed stacks split at ; and skip lines that begin with #.
std::string safe(std::string name) {
  if (name.empty()) return "[unnamed]";
  std::replace(name.begin(), name.end(), ';', '|');
  return name.front() == '#' ? "\\x23" + name.substr(1) : name;
}

std::string class_name(std::string name, const ViewOptions& view) {
  // Other tools may write a package with dots.
  if (view.simple) name.erase(0, name.find_last_of("/.") + 1);
  if (view.dotted) std::replace(name.begin(), name.end(), '/', '.');
  return name;
}

std::string java_name(const Function& function, const ViewOptions& view) {
  // Another tool may mark a frame as Java and give it no class, or put :: before the method.
  const bool needs_dot = !function.class_name.empty() && !function.class_name.ends_with("::");
  return class_name(function.class_name, view) + (needs_dot ? "." : "") + function.name +
         (view.signatures ? function.signature : "");
}

bool is_inlined(FrameKind kind) {
  return kind == FrameKind::inlined_java || kind == FrameKind::inlined_native || kind == FrameKind::inlined_jvm;
}

std::string_view annotation(FrameKind kind) {
  switch (kind) {
    case FrameKind::interpreted:
      return "_[0]";
    case FrameKind::c1:
      return "_[1]";
    case FrameKind::c2:
    case FrameKind::native_method:
      return "_[j]";
    case FrameKind::inlined_java:
      return "_[i]";
    default:
      return "";
  }
}

}  // namespace

std::string_view stable_class_name(std::string_view name) {
  name = without_identity(name);
  const size_t counter = name.rfind('$');
  const bool counted = counter != std::string_view::npos && made_of(name.substr(counter + 1), kDigits);
  return counted && name.substr(0, counter).ends_with("$$Lambda") ? name.substr(0, counter) : name;
}

std::string type_name(std::string_view name) {
  constexpr std::string_view kCodes = "ZBCSIJFD";
  constexpr std::array<std::string_view, kCodes.size()> kPrimitives{"boolean", "byte", "char",  "short",
                                                                    "int",     "long", "float", "double"};
  std::string brackets;
  for (; name.starts_with('['); name.remove_prefix(1)) brackets += "[]";
  if (name.starts_with('L') && name.ends_with(';')) {
    name = name.substr(1, name.size() - 2);
  } else if (!brackets.empty() && name.size() == 1 && kCodes.find(name) != std::string_view::npos) {
    name = kPrimitives[kCodes.find(name)];
  }
  for (; name.ends_with("[]"); name.remove_suffix(2)) brackets += "[]";
  return std::string(stable_class_name(name)) + brackets;
}

std::string function_name(const Function& function, const ViewOptions& view) {
  if (function.language == Function::Language::type) return safe(class_name(function.name, view));
  if (function.language == Function::Language::java) return safe(java_name(function, view));
  if (function.language == Function::Language::compile_task)
    return safe("[compiling " + java_name(function, view) + "]");
  if (function.library == kKernelModule) return safe(function.name + "_[k]");
  if (function.language == Function::Language::none) return safe(function.name);
  return safe((view.libraries && !function.library.empty() ? function.library + "`" : "") +
              (view.signatures ? function.signature : function.name));
}

std::string with_number_joined(std::string label) {
  const size_t space = label.rfind(' ');
  if (space == std::string::npos) return label;
  const std::string_view word = std::string_view(label).substr(space + 1);
  if (word.find_first_not_of("0123456789.") == std::string::npos || input::parse_decimal(word)) label[space] = '_';
  return label;
}

std::string source_position(const Profile& profile, const Frame& frame) {
  if (frame.line == 0) return "";
  const std::string_view file = frame.file == 0 ? "unknown" : base_name(profile.files[frame.file]);
  return std::string(file) + ":" + std::to_string(frame.line);
}

std::string frame_label(const Profile& profile, const Frame& frame, const ViewOptions& view) {
  std::string label = function_name(profile.functions[frame.function], view);
  if (view.lines && frame.line != 0) label += " (" + source_position(profile, frame) + ")";
  // Last, which is where flamegraph.pl looks for it.
  if (view.marks_inlined && is_inlined(frame.kind)) {
    label += "_[i]";
  } else if (view.annotate) {
    label += annotation(frame.kind);
  }
  return safe(std::move(label));
}

Labels label_frames(const Profile& profile, const ViewOptions& view) {
  std::vector<std::pair<std::string, uint32_t>> sorted;
  sorted.reserve(profile.frames.size());
  for (const Frame& frame : profile.frames) sorted.emplace_back(frame_label(profile, frame, view), sorted.size());
  std::stable_sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  Labels labels{{}, std::vector<uint32_t>(profile.frames.size())};
  for (auto& [text, frame] : sorted) {
    if (labels.texts.empty() || labels.texts.back() != text) labels.texts.push_back(std::move(text));
    labels.of_frame[frame] = labels.texts.size() - 1;
  }
  return labels;
}

}  // namespace hotseam::output
