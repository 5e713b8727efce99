#include "output/formats/jfr_constants.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "profile/names.hpp"

namespace hotseam::output::formats {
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

JfrConstants::JfrConstants(const recording::Recording& recording, JfrChunk& chunk)
    : recording_(recording),
      chunk_(chunk),
      spare_thread_key_(kAboveAnyTid),
      label_classes_(recording.words.size()),
      site_frames_(recording.sites.size()) {
  for (const auto& [key, text] : kJfrFrameTypes) {
    chunk_.add_constant(JfrType::frame_type, static_cast<uint64_t>(key), JfrFields().text(text));
  }
  // async-profiler's converter shows a thread's key as its tid, and Mission Control tells threads apart by `osThreadId`
  // alone. So both are the tid for the first thread that has it, and a spare number for any other.
  std::unordered_set<uint32_t> taken{0};
  for (const recording::Thread& thread : recording.threads) {
    const bool is_free = thread.tid < kAboveAnyTid && taken.insert(thread.tid).second;
    const uint32_t key = threads_.emplace_back(is_free ? thread.tid : spare_thread_key_++);
    const std::string name = printable(thread.name);
    const std::string os_name = is_free || thread.tid == 0 ? name : name + " (tid " + std::to_string(thread.tid) + ")";
    chunk_.add_constant(JfrType::thread, key,
                        JfrFields().text(os_name).number(key).text(name).number(0).number(0).number(0));
  }
}

uint32_t JfrConstants::thread(const recording::Sample& sample) {
  if (sample.virtual_thread == 0) return threads_[sample.thread];
  const uint32_t key = virtual_threads_.number_of(sample, spare_thread_key_);
  if (key == spare_thread_key_) {
    JfrFields fields;
    fields.null_text().number(key).text(virtual_thread_name(recording_, sample)).number(sample.virtual_thread);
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

uint32_t JfrConstants::label_class(const recording::Sample& sample) {
  if (sample.label == recording::kNoWord || recording_.words[sample.label].empty()) return 0;
  uint32_t& key = label_classes_[sample.label];
  if (key == 0) key = java_class(printable(jfr_class_name(recording_.words[sample.label])));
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

void JfrConstants::use(const Profile& profile) {
  profile_ = &profile;
  methods_.assign(profile.frames.size(), 0);
  traces_.clear();
}

void JfrConstants::add_frame(JfrFields& fields, uint32_t frame, int32_t bci) {
  const Frame& source = profile_->frames[frame];
  if (methods_[frame] == 0) methods_[frame] = method(profile_->functions[source.function], source.kind);
  fields.number(methods_[frame]).number(jfr_line(source.line)).number(static_cast<uint32_t>(bci));
  fields.number(static_cast<uint64_t>(jfr_frame_type(source.kind)));
}

const JfrFields& JfrConstants::site_frames(const PhysicalFrame& physical) {
  JfrFields& fields = site_frames_[physical.site];
  if (!fields.bytes().empty()) return fields;
  const std::vector<recording::JavaFrame>& java = recording_.sites[physical.site].frames;
  for (size_t depth = 0; depth < physical.frames.size(); ++depth) {
    add_frame(fields, physical.frames[physical.frames.size() - 1 - depth], depth < java.size() ? java[depth].bci : 0);
  }
  return fields;
}

uint32_t JfrConstants::stack_trace(PhysicalStack& stacks, const Sample& sample) {
  const recording::Sample& origin = recording_.samples[sample.origin];
  if (origin.event == Event::deopt && origin.stack == 0) return 0;
  const auto [entry, added] = traces_.try_emplace(stacks.identity(sample), last_trace_ + 1);
  if (!added) return entry->second;

  std::span<const PhysicalFrame> stack = stacks.of(sample);
  // The profile puts invalidated code on top of its culprit, but here the event has fields for it.
  while (origin.event == Event::deopt && stack.size() > 1 && stack.front().site == recording::kNoSite) {
    stack = stack.subspan(1);
  }
  size_t depth = 0;
  for (const PhysicalFrame& physical : stack) depth += physical.frames.size();
  JfrFields fields;
  fields.number(origin.end == WalkEnd::whole ? 0 : 1).number(depth);
  for (const PhysicalFrame& physical : stack) {
    if (physical.site == recording::kNoSite) {
      add_frame(fields, physical.frames.front(), 0);
    } else {
      fields.append(site_frames(physical));
    }
  }
  chunk_.add_constant(JfrType::stack_trace, ++last_trace_, fields);
  return last_trace_;
}

}  // namespace hotseam::output::formats
