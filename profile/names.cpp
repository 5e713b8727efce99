#include "profile/names.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "base/file.hpp"
#include "base/interner.hpp"
#include "base/perf_events.hpp"
#include "profile/import/lines.hpp"

namespace hotseam {
namespace {

// Readers of collapsed stacks split at ; and skip lines that begin with #.
std::string safe(std::string name) {
  if (name.empty()) return "[unnamed]";
  std::replace(name.begin(), name.end(), ';', '|');
  return name.front() == '#' ? "\\x23" + name.substr(1) : name;
}

std::string class_name(std::string name, const ViewOptions& options) {
  // Other tools may write a package with dots.
  if (options.simple) name.erase(0, name.find_last_of("/.") + 1);
  if (options.dotted) std::replace(name.begin(), name.end(), '/', '.');
  return name;
}

std::string java_name(const Function& function, const ViewOptions& options) {
  // Another tool may mark a frame as Java and give it no class, or put :: before the method.
  const bool needs_dot = !function.class_name.empty() && !function.class_name.ends_with("::");
  return class_name(function.class_name, options) + (needs_dot ? "." : "") + function.name +
         (options.signatures ? function.signature : "");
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

std::string function_name(const Function& function, const ViewOptions& options) {
  if (function.language == Function::Language::type) return safe(class_name(function.name, options));
  if (function.language == Function::Language::java) return safe(java_name(function, options));
  if (function.language == Function::Language::compile_task)
    return safe("[compiling " + java_name(function, options) + "]");
  if (function.library == kKernelModule) return safe(function.name + "_[k]");
  if (function.language == Function::Language::none) return safe(function.name);
  return safe((options.libraries && !function.library.empty() ? function.library + "`" : "") +
              (options.signatures ? function.signature : function.name));
}

std::string with_number_joined(std::string label) {
  const size_t space = label.rfind(' ');
  if (space == std::string::npos) return label;
  const std::string_view word = std::string_view(label).substr(space + 1);
  if (word.find_first_not_of("0123456789.") == std::string::npos || input::parse_decimal(word)) label[space] = '_';
  return label;
}

std::string source_position(const FrameTables& view, const Frame& frame) {
  if (frame.line == 0) return "";
  const std::string_view file = frame.file == 0 ? "unknown" : base_name(view.files[frame.file]);
  return std::string(file) + ":" + std::to_string(frame.line);
}

std::string frame_label(const FrameTables& view, const Frame& frame, const ViewOptions& options) {
  std::string label = function_name(view.functions[frame.function], options);
  if (options.lines && frame.line != 0) label += " (" + source_position(view, frame) + ")";
  // Last, which is where flamegraph.pl looks for it.
  if (options.marks_inlined && is_inlined(frame.kind)) {
    label += "_[i]";
  } else if (options.annotate) {
    label += annotation(frame.kind);
  }
  return safe(std::move(label));
}

FrameSpellings label_frames(const View& view, const ViewOptions& options) {
  Interner<std::string> distinct;
  FrameSpellings labels;
  labels.of_frame.reserve(view.frames.size());
  // Without lines, a label follows from the function and the kind.
  std::vector<std::optional<std::pair<FrameKind, uint32_t>>> last_of_function(view.functions.size());
  const bool shows_kind = options.marks_inlined || options.annotate;
  for (const Frame& frame : view.frames) {
    auto& last = last_of_function[frame.function];
    if (!last || options.lines || (shows_kind && last->first != frame.kind)) {
      last = {frame.kind, distinct.intern(frame_label(view, frame, options))};
    }
    labels.of_frame.push_back(last->second);
  }
  std::vector<std::string> texts = std::move(distinct).values();
  std::vector<uint32_t> order(texts.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return texts[a] < texts[b]; });
  std::vector<uint32_t> ranks(texts.size());
  for (const uint32_t text : order) {
    ranks[text] = labels.texts.size();
    labels.texts.push_back(std::move(texts[text]));
  }
  for (uint32_t& label : labels.of_frame) label = ranks[label];
  return labels;
}

}  // namespace hotseam
