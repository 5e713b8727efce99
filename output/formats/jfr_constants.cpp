#include "output/formats/jfr_constants.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "profile/names.hpp"

namespace hotseam::output {
namespace {

// The JDK goes by the text, and has none for C1 or for C++. async-profiler's converter goes by the key, and takes
// `native_method` for C if the file defines key 5.
enum class JfrFrameType : uint8_t { interpreted = 0, c2 = 1, inlined = 2, native_method = 3, not_java = 4, c1 = 6 };
constexpr std::array<std::pair<JfrFrameType, std::string_view>, 6> kJfrFrameTypes{{
    {JfrFrameType::interpreted, "Interpreted"},
    {JfrFrameType::c2, "JIT compiled"},
    {JfrFrameType::inlined, "Inlined"},
    {JfrFrameType::native_method, "Native"},
    {JfrFrameType::not_java, "C++"},
    {JfrFrameType::c1, "JIT compiled"},
}};

JfrFrameType jfr_frame_type(FrameKind kind) {
  switch (kind) {
    case FrameKind::interpreted:
      return JfrFrameType::interpreted;
    case FrameKind::c1:
      return JfrFrameType::c1;
    case FrameKind::c2:
    case FrameKind::java:
      return JfrFrameType::c2;
    case FrameKind::inlined_java:
      return JfrFrameType::inlined;
    case FrameKind::native_method:
      return JfrFrameType::native_method;
    default:
      return JfrFrameType::not_java;
  }
}

// `jfr print` throws on any other.
bool is_printable_descriptor(std::string_view descriptor) {
  const size_t end = descriptor.rfind(')');
  if (!descriptor.starts_with('(') || end == std::string_view::npos) return false;
  const std::string_view parameters = descriptor.substr(1, end - 1);
  const size_t last_class = parameters.rfind('L');
  return !parameters.ends_with('[') &&
         (last_class == std::string_view::npos || parameters.find(';', last_class) != std::string_view::npos);
}

// What stands in for the class of a frame that is not Java. Readers take a leading [ for an array's.
std::string_view stand_in_class(const Function& function, FrameKind kind) {
  const std::string_view library = function.library;
  if (library.empty()) return kind == FrameKind::label || kind == FrameKind::marker ? "hotseam" : "stub";
  return library.starts_with('[') && library.ends_with(']') ? library.substr(1, library.size() - 2) : library;
}

// "java/lang/String", "[B" or "[[Ljava/lang/String;"
std::string jfr_class_name(std::string_view name) {
  const size_t dimensions = std::min(name.find_first_not_of('['), name.size());
  const std::string_view element = name.substr(dimensions);
  if (dimensions == 0) return type_name(name);
  const bool is_primitive = element.size() == 1 && element != "L";
  return is_primitive ? std::string(name) : std::string(dimensions, '[') + "L" + type_name(element) + ";";
}

constexpr uint32_t kAboveAnyTid = 1 << 23;

}  // namespace

JfrConstants::JfrConstants(const Profile& profile, JfrChunk& chunk)
    : profile_(profile),
      chunk_(chunk),
      spare_thread_key_(kAboveAnyTid),
      label_classes_(profile.labels.word_count()),
      location_frames_(profile.locations.size()),
      methods_(profile.frames.size()) {
  for (const auto& [key, text] : kJfrFrameTypes) {
    chunk_.add_constant(JfrType::frame_type, static_cast<uint64_t>(key), JfrFields().text(text));
  }
  // async-profiler's converter shows a thread's key as its tid, and Mission Control tells threads apart by `osThreadId`
  // alone. So both are the tid for the first thread that has it, and a spare number for any other.
  std::unordered_set<uint32_t> taken{0};
  for (const recording::Thread& thread : profile.threads) {
    const bool is_free = thread.tid < kAboveAnyTid && taken.insert(thread.tid).second;
    const uint32_t key = threads_.emplace_back(is_free ? thread.tid : spare_thread_key_++);
    const std::string name = printable(thread.name);
    const std::string os_name = is_free || thread.tid == 0 ? name : name + " (tid " + std::to_string(thread.tid) + ")";
    chunk_.add_constant(JfrType::thread, key,
                        JfrFields().text(os_name).number(key).text(name).number(0).number(0).number(0));
  }
}

uint32_t JfrConstants::thread(const Sample& sample) {
  const recording::Label* mounted = profile_.labels.find(sample.labels, recording::Labels::kVirtualThread);
  if (mounted == nullptr) return threads_[sample.thread];
  const uint32_t key = virtual_threads_.number_of(*mounted, spare_thread_key_);
  if (key == spare_thread_key_) {
    JfrFields fields;
    fields.null_text().number(key).text(printable(profile_.labels.text(mounted->text))).number(mounted->number);
    chunk_.add_constant(JfrType::thread, spare_thread_key_++, fields.number(0).number(1));
  }
  return key;
}

uint32_t JfrConstants::word(JfrType type, std::string_view text) {
  return chunk_.intern(type, JfrFields().text(text));
}

uint32_t JfrConstants::java_class(std::string_view name) {
  const size_t slash = name.rfind('/');
  uint32_t package = 0;
  if (slash != std::string_view::npos && !name.starts_with('[')) {
    const uint32_t package_name = word(JfrType::symbol, name.substr(0, slash));
    package = chunk_.intern(JfrType::package, JfrFields().number(package_name).number(0).number(1));
  }
  return chunk_.intern(JfrType::java_class,
                       JfrFields().number(0).number(word(JfrType::symbol, name)).number(package).number(0).number(0));
}

uint32_t JfrConstants::label_class(const Sample& sample) {
  const recording::Word leaf = profile_.leaf_of(sample);
  if (leaf == 0) return 0;
  uint32_t& key = label_classes_[leaf];
  if (key == 0) key = java_class(printable(jfr_class_name(profile_.labels.text(leaf))));
  return key;
}

uint32_t JfrConstants::method(const Function& function, FrameKind kind) {
  constexpr uint32_t kNativeModifier = 0x100;
  const bool is_java = function.language == Function::Language::java;
  const bool is_task = function.language == Function::Language::compile_task;
  JfrFields fields;
  fields.number(java_class(is_java ? function.class_name : stand_in_class(function, kind)));
  fields.number(word(JfrType::symbol, is_task ? function_name(function, {}) : function.name));
  fields.number(
      word(JfrType::symbol, is_java && is_printable_descriptor(function.signature) ? function.signature : "()V"));
  fields.number(is_java && kind != FrameKind::native_method ? 0 : kNativeModifier).number(0);
  return chunk_.intern(JfrType::method, fields);
}

const JfrFields& JfrConstants::frames_at(uint32_t location) {
  JfrFields& fields = location_frames_[location];
  if (!fields.bytes().empty()) return fields;
  const Location& place = profile_.locations[location];
  for (const Line& line : place.lines) {
    const Frame& frame = profile_.frame_of(line);
    uint32_t& key = methods_[line.frame];
    if (key == 0) key = method(profile_.function_of(line), frame.kind);
    fields.number(key).number(jfr_line(frame.line));
    fields.number(place.kind == Location::Kind::java ? static_cast<uint32_t>(line.bci) : 0);
    fields.number(static_cast<uint64_t>(jfr_frame_type(frame.kind)));
  }
  return fields;
}

uint32_t JfrConstants::stack_trace(const Sample& sample) {
  if (sample.event == Event::deopt && sample.stack == 0) return 0;
  const auto [number, is_new] =
      traces_.add({sample.stack, static_cast<uint32_t>(sample.end), profile_.compile_task_of(sample)});
  if (!is_new) return number + 1;
  const std::vector<uint32_t> locations = profile_.locations_of(sample);
  size_t depth = 0;
  for (const uint32_t location : locations) depth += profile_.locations[location].lines.size();
  JfrFields fields;
  fields.number(sample.end == WalkEnd::whole ? 0 : 1).number(depth);
  for (const uint32_t location : locations) fields.append(frames_at(location));
  chunk_.add_constant(JfrType::stack_trace, number + 1, fields);
  return number + 1;
}

}  // namespace hotseam::output
