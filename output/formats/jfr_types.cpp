// The types named jdk.* and java.* have the JDK's fields in the JDK's order, since some readers go by position.
#include "output/formats/jfr_types.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "output/formats/jfr_chunk.hpp"

namespace hotseam::output {
namespace {

struct JfrAnnotation {
  JfrType type = JfrType::label;
  const char* value = nullptr;  // null: no annotation; empty: it has no value
};
constexpr JfrAnnotation kTickTime{JfrType::timestamp, "TICKS"};
constexpr JfrAnnotation kTickSpan{JfrType::timespan, "TICKS"};
constexpr JfrAnnotation kEpochMillis{JfrType::timestamp, "MILLISECONDS_SINCE_EPOCH"};
constexpr JfrAnnotation kMillisSpan{JfrType::timespan, "MILLISECONDS"};
constexpr JfrAnnotation kNanosSpan{JfrType::timespan, "NANOSECONDS"};
constexpr JfrAnnotation kByteAmount{JfrType::data_amount, "BYTES"};
constexpr JfrAnnotation kMemoryAddress{JfrType::memory_address, ""};

struct JfrField {
  JfrType owner;
  const char* name;
  JfrType type;
  const char* label = nullptr;
  JfrAnnotation unit = {};
  bool is_array = false;
};

enum class JfrRole : uint8_t { value, annotation, unit, constant, wrapper, event };  // a wrapper is a constant too

struct JfrClass {
  JfrType type;
  JfrRole role;
  const char* name;
  const char* label = nullptr;
  const char* category = nullptr;  // its parts, joined by /
  const char* description = nullptr;
};

constexpr auto kJfrClasses = [] {
  using enum JfrType;
  using enum JfrRole;
  return std::to_array<JfrClass>({
      {boolean, value, "boolean"},
      {integer, value, "int"},
      {long_integer, value, "long"},
      {string, value, "java.lang.String"},
      {content_type, annotation, "jdk.jfr.ContentType"},
      {label, annotation, "jdk.jfr.Label"},
      {description, annotation, "jdk.jfr.Description"},
      {category, annotation, "jdk.jfr.Category"},
      {timestamp, unit, "jdk.jfr.Timestamp"},
      {timespan, unit, "jdk.jfr.Timespan"},
      {data_amount, unit, "jdk.jfr.DataAmount"},
      {memory_address, unit, "jdk.jfr.MemoryAddress"},
      {is_unsigned, unit, "jdk.jfr.Unsigned"},
      {symbol, wrapper, "jdk.types.Symbol", "Symbol"},
      {thread_group, constant, "jdk.types.ThreadGroup", "Thread Group"},
      {thread, constant, "java.lang.Thread", "Thread"},
      {class_loader, constant, "jdk.types.ClassLoader", "Java Class Loader"},
      {module, constant, "jdk.types.Module", "Module"},
      {package, constant, "jdk.types.Package", "Package"},
      {java_class, constant, "java.lang.Class", "Java Class"},
      {method, constant, "jdk.types.Method", "Java Method"},
      {frame_type, wrapper, "jdk.types.FrameType", "Frame type"},
      {stack_frame, value, "jdk.types.StackFrame"},
      {stack_trace, constant, "jdk.types.StackTrace", "Stacktrace"},
      {thread_state, wrapper, "jdk.types.ThreadState", "Java Thread State"},
      {compiler, wrapper, "jdk.types.CompilerType", "Compiler Type"},
      {bytecode, wrapper, "jdk.types.Bytecode", "Bytecode Instruction"},
      {deopt_reason, wrapper, "jdk.types.DeoptimizationReason", "Deoptimization Reason"},
      {deopt_action, wrapper, "jdk.types.DeoptimizationAction", "Deoptimization Action"},
      {execution_sample, event, "jdk.ExecutionSample", "Method Profiling Sample", "Java Virtual Machine/Profiling"},
      {allocation_sample, event, "jdk.ObjectAllocationSample", "Object Allocation Sample", "Java Application"},
      {monitor_enter, event, "jdk.JavaMonitorEnter", "Java Monitor Blocked", "Java Application"},
      {thread_park, event, "jdk.ThreadPark", "Java Thread Park", "Java Application"},
      {deoptimization, event, "jdk.Deoptimization", "Deoptimization", "Java Virtual Machine/Compiler"},
      {gc_pause, event, "jdk.GCPhasePause", "GC Phase Pause", "Java Virtual Machine/GC/Phases"},
      {jvm_information, event, "jdk.JVMInformation", "JVM Information", "Java Virtual Machine"},
      {active_recording, event, "jdk.ActiveRecording", "Flight Recording", "Flight Recorder"},
      {active_setting, event, "jdk.ActiveSetting", "Recording Setting", "Flight Recorder"},
      {wall_sample, event, "hotseam.WallClockSample", "Wall-Clock Sample", "hotseam",
       "Where a thread was, whether it was running or not"},
      {live_object, event, "hotseam.LiveObject", "Live Object", "hotseam",
       "An allocation sample whose object had not been collected by the end"},
      {native_allocation, event, "hotseam.NativeAllocation", "Native Allocation Sample", "hotseam",
       "A call of malloc or of one of its kin"},
      {perf_sample, event, "hotseam.PerfEventSample", "Perf Event Sample", "hotseam",
       "Where a counter of the kernel or the processor completed an interval"},
      {trapless_deopt, event, "hotseam.DeoptimizationWithoutTrap", "Deoptimization Without a Trap", "hotseam",
       "Compiled code was invalidated, or a running frame had to leave it"},
      {span, event, "hotseam.Span", "Span", "hotseam",
       "A traced call or a span that had a sample, or was chosen by lot"},
      {time_sample, event, "hotseam.TimeSample", "Time Sample", "hotseam",
       "Time in a span, waiting for a native lock, holding a lock or delaying a safepoint"},
      {caveat, event, "hotseam.Caveat", "Caveat", "hotseam", "What keeps this profile from being complete or exact"},
  });
}();

static_assert([] {
  for (size_t i = 0; i < kJfrClasses.size(); ++i) {
    if (static_cast<size_t>(kJfrClasses[i].type) != i) return false;
  }
  return kJfrClasses.size() == kJfrTypeCount;
}());

// Every event begins with startTime, which is left out here.
constexpr auto kJfrFieldTable = [] {
  using enum JfrType;
  return std::to_array<JfrField>({
      {label, "value", string},
      {description, "value", string},
      {category, "value", string, nullptr, {}, true},
      {timestamp, "value", string},
      {timespan, "value", string},
      {data_amount, "value", string},

      {symbol, "string", string, "String"},
      {thread_group, "parent", thread_group, "Parent"},
      {thread_group, "name", string, "Name"},
      {thread, "osName", string, "OS Thread Name"},
      {thread, "osThreadId", long_integer, "OS Thread Id"},
      {thread, "javaName", string, "Java Thread Name"},
      {thread, "javaThreadId", long_integer, "Java Thread Id"},
      {thread, "group", thread_group, "Java Thread Group"},
      {thread, "virtual", boolean, "Virtual Thread"},
      {class_loader, "type", java_class, "Type"},
      {class_loader, "name", symbol, "Name"},
      {module, "name", symbol, "Name"},
      {module, "version", symbol, "Version"},
      {module, "location", symbol, "Location"},
      {module, "classLoader", class_loader, "Class Loader"},
      {package, "name", symbol, "Name"},
      {package, "module", module, "Module"},
      {package, "exported", boolean, "Exported"},
      {java_class, "classLoader", class_loader, "Class Loader"},
      {java_class, "name", symbol, "Name"},
      {java_class, "package", package, "Package"},
      {java_class, "modifiers", integer, "Access Modifiers"},
      {java_class, "hidden", boolean, "Hidden"},
      {method, "type", java_class, "Type"},
      {method, "name", symbol, "Name"},
      {method, "descriptor", symbol, "Descriptor"},
      {method, "modifiers", integer, "Access Modifiers"},
      {method, "hidden", boolean, "Hidden"},
      {frame_type, "description", string, "Description"},
      {stack_frame, "method", method, "Java Method"},
      {stack_frame, "lineNumber", integer, "Line Number"},
      {stack_frame, "bytecodeIndex", integer, "Bytecode Index"},
      {stack_frame, "type", frame_type, "Frame Type"},
      {stack_trace, "truncated", boolean, "Truncated"},
      {stack_trace, "frames", stack_frame, "Stack Frames", {}, true},
      {thread_state, "name", string, "Name"},
      {compiler, "compiler", string, "Compiler"},
      {bytecode, "bytecode", string, "Instruction"},
      {deopt_reason, "reason", string, "Reason"},
      {deopt_action, "action", string, "Action"},

      {execution_sample, "sampledThread", thread, "Thread"},
      {execution_sample, "stackTrace", stack_trace, "Stack Trace"},
      {execution_sample, "state", thread_state, "Thread State"},

      {allocation_sample, "eventThread", thread, "Event Thread"},
      {allocation_sample, "stackTrace", stack_trace, "Stack Trace"},
      {allocation_sample, "objectClass", java_class, "Object Class"},
      {allocation_sample, "weight", long_integer, "Sample Weight", kByteAmount},

      {monitor_enter, "duration", long_integer, "Duration", kTickSpan},
      {monitor_enter, "eventThread", thread, "Event Thread"},
      {monitor_enter, "stackTrace", stack_trace, "Stack Trace"},
      {monitor_enter, "monitorClass", java_class, "Monitor Class"},
      {monitor_enter, "previousOwner", thread, "Previous Monitor Owner"},
      {monitor_enter, "address", long_integer, "Monitor Address", kMemoryAddress},

      {thread_park, "duration", long_integer, "Duration", kTickSpan},
      {thread_park, "eventThread", thread, "Event Thread"},
      {thread_park, "stackTrace", stack_trace, "Stack Trace"},
      {thread_park, "parkedClass", java_class, "Class Parked On"},
      {thread_park, "timeout", long_integer, "Park Timeout", kNanosSpan},
      {thread_park, "until", long_integer, "Park Until", kEpochMillis},
      {thread_park, "address", long_integer, "Address of Object Parked", kMemoryAddress},

      {deoptimization, "eventThread", thread, "Event Thread"},
      {deoptimization, "stackTrace", stack_trace, "Stack Trace"},
      {deoptimization, "compileId", integer, "Compilation Identifier"},
      {deoptimization, "compiler", compiler, "Compiler"},
      {deoptimization, "method", method, "Method"},
      {deoptimization, "lineNumber", integer, "Line Number"},
      {deoptimization, "bci", integer, "Bytecode Index"},
      {deoptimization, "instruction", bytecode, "Instruction"},
      {deoptimization, "reason", deopt_reason, "Reason"},
      {deoptimization, "action", deopt_action, "Action"},

      {gc_pause, "duration", long_integer, "Duration", kTickSpan},
      {gc_pause, "eventThread", thread, "Event Thread"},
      {gc_pause, "gcId", integer, "GC Identifier", {is_unsigned, ""}},
      {gc_pause, "name", string, "Name"},

      {jvm_information, "jvmName", string, "JVM Name"},
      {jvm_information, "jvmVersion", string, "JVM Version"},
      {jvm_information, "jvmArguments", string, "JVM Command Line Arguments"},
      {jvm_information, "jvmFlags", string, "JVM Settings File Arguments"},
      {jvm_information, "javaArguments", string, "Java Application Arguments"},
      {jvm_information, "jvmStartTime", long_integer, "JVM Start Time", kEpochMillis},
      {jvm_information, "pid", long_integer, "Process Identifier"},

      {active_recording, "duration", long_integer, "Duration", kTickSpan},
      {active_recording, "eventThread", thread, "Event Thread"},
      {active_recording, "stackTrace", stack_trace, "Stack Trace"},
      {active_recording, "id", long_integer, "Id"},
      {active_recording, "name", string, "Name"},
      {active_recording, "destination", string, "Destination"},
      {active_recording, "disk", boolean, "To Disk"},
      {active_recording, "maxAge", long_integer, "Max Age", kMillisSpan},
      {active_recording, "flushInterval", long_integer, "Flush Interval", kMillisSpan},
      {active_recording, "maxSize", long_integer, "Max Size", kByteAmount},
      {active_recording, "recordingStart", long_integer, "Start Time", kEpochMillis},
      {active_recording, "recordingDuration", long_integer, "Recording Duration", kMillisSpan},

      {active_setting, "duration", long_integer, "Duration", kTickSpan},
      {active_setting, "eventThread", thread, "Event Thread"},
      {active_setting, "stackTrace", stack_trace, "Stack Trace"},
      {active_setting, "id", long_integer, "Event Id"},
      {active_setting, "name", string, "Setting Name"},
      {active_setting, "value", string, "Setting Value"},

      {wall_sample, "duration", long_integer, "Duration", kTickSpan},
      {wall_sample, "eventThread", thread, "Event Thread"},
      {wall_sample, "stackTrace", stack_trace, "Stack Trace"},
      {wall_sample, "state", string, "Thread State"},
      {wall_sample, "samples", integer, "Samples"},
      {wall_sample, "weight", long_integer, "Sample Weight", kNanosSpan},

      {live_object, "eventThread", thread, "Event Thread"},
      {live_object, "stackTrace", stack_trace, "Stack Trace"},
      {live_object, "objectClass", java_class, "Object Class"},
      {live_object, "weight", long_integer, "Sample Weight", kByteAmount},
      {live_object, "examined", boolean, "Survived a Collection"},

      {native_allocation, "eventThread", thread, "Event Thread"},
      {native_allocation, "stackTrace", stack_trace, "Stack Trace"},
      {native_allocation, "allocator", string, "Allocator"},
      {native_allocation, "fate", string, "Fate by the End"},
      {native_allocation, "weight", long_integer, "Sample Weight", kByteAmount},

      {perf_sample, "eventThread", thread, "Event Thread"},
      {perf_sample, "stackTrace", stack_trace, "Stack Trace"},
      {perf_sample, "name", string, "Perf Event"},
      {perf_sample, "weight", long_integer, "Sample Weight"},

      {trapless_deopt, "eventThread", thread, "Event Thread"},
      {trapless_deopt, "stackTrace", stack_trace, "Stack Trace"},
      {trapless_deopt, "compileId", integer, "Compilation Identifier"},
      {trapless_deopt, "compiler", compiler, "Compiler"},
      {trapless_deopt, "method", method, "Method"},
      {trapless_deopt, "lineNumber", integer, "Line Number"},
      {trapless_deopt, "bci", integer, "Bytecode Index"},
      {trapless_deopt, "kind", string, "Kind"},
      {trapless_deopt, "cause", string, "Cause"},
      {trapless_deopt, "culprit", string, "Class Loaded or Redefined"},

      {span, "duration", long_integer, "Duration", kTickSpan},
      {span, "eventThread", thread, "Event Thread"},
      {span, "name", string, "Name"},
      {span, "weight", long_integer, "Spans That It Stands For"},

      {time_sample, "eventThread", thread, "Event Thread"},
      {time_sample, "stackTrace", stack_trace, "Stack Trace"},
      {time_sample, "name", string, "Event"},
      {time_sample, "subject", string, "State, Lock or Operation"},
      {time_sample, "weight", long_integer, "Sample Weight", kNanosSpan},

      {caveat, "message", string, "Message"},
  });
}();

// Metadata is a tree like an XML document's, with each text replaced by its place in a table.
class JfrMetadata {
 public:
  explicit JfrMetadata(const std::vector<std::string>& label_keys) : label_keys_(label_keys) {
    // A field's name must be an identifier that no other field has.
    for (const std::string& key : label_keys) {
      std::string name = "label_" + key;
      std::ranges::replace_if(
          name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
      while (std::ranges::count(label_fields_, name) != 0) name += '_';
      label_fields_.push_back(std::move(name));
    }
  }

  JfrFields write() && {
    open("root", {}, 2);
    open("metadata", {}, kJfrClasses.size());
    for (const JfrClass& type : kJfrClasses) add_class(type);
    open("region", {{"locale", "en_US"}, {"gmtOffset", "0"}}, 0);
    JfrFields record;
    record.number(0).number(0).number(1);  // its time, duration and version
    return record.number(places_.size()).append(texts_).append(tree_);
  }

 private:
  using Attributes = std::vector<std::pair<std::string, std::string>>;

  static std::string id_text(JfrType type) { return std::to_string(jfr_id(type)); }

  static std::vector<JfrAnnotation> given(std::vector<JfrAnnotation> annotations) {
    std::erase_if(annotations, [](const JfrAnnotation& each) { return each.value == nullptr; });
    return annotations;
  }

  void add_class(const JfrClass& type) {
    Attributes attributes{{"name", type.name}, {"id", id_text(type.type)}};
    if (type.role == JfrRole::wrapper) attributes.emplace_back("simpleType", "true");
    if (type.role == JfrRole::event) attributes.emplace_back("superType", "jdk.jfr.Event");
    if (type.role == JfrRole::annotation || type.role == JfrRole::unit) {
      attributes.emplace_back("superType", "java.lang.annotation.Annotation");
    }
    std::vector<JfrField> fields;
    if (type.role == JfrRole::event) {
      fields.push_back({type.type, "startTime", JfrType::long_integer, "Start Time", kTickTime});
    }
    for (const JfrField& field : kJfrFieldTable) {
      if (field.owner == type.type) fields.push_back(field);
    }
    for (size_t i = 0; i < label_keys_.size() && has_labels(type.type); ++i) {
      fields.push_back({type.type, label_fields_[i].c_str(), JfrType::string, label_keys_[i].c_str()});
    }
    const auto annotations = given({{JfrType::label, type.label},
                                    {JfrType::category, type.category},
                                    {JfrType::description, type.description},
                                    {JfrType::content_type, type.role == JfrRole::unit ? "" : nullptr}});
    open("class", attributes, fields.size() + annotations.size());
    for (const JfrField& field : fields) add_field(field);
    for (const JfrAnnotation& annotation : annotations) add_annotation(annotation);
  }

  void add_field(const JfrField& field) {
    Attributes attributes{{"name", field.name}, {"class", id_text(field.type)}};
    const JfrRole role = kJfrClasses[static_cast<size_t>(field.type)].role;
    if (role == JfrRole::constant || role == JfrRole::wrapper) attributes.emplace_back("constantPool", "true");
    if (field.is_array) attributes.emplace_back("dimension", "1");
    const auto annotations = given({{JfrType::label, field.label}, field.unit});
    open("field", attributes, annotations.size());
    for (const JfrAnnotation& annotation : annotations) add_annotation(annotation);
  }

  void add_annotation(const JfrAnnotation& annotation) {
    Attributes attributes{{"class", id_text(annotation.type)}};
    if (annotation.type == JfrType::category) {
      for (const std::string_view part : split(annotation.value, '/')) {
        attributes.emplace_back("value-" + std::to_string(attributes.size() - 1), part);
      }
    } else if (*annotation.value != '\0') {
      attributes.emplace_back("value", annotation.value);
    }
    open("annotation", attributes, 0);
  }

  // The next `children` elements are this one's.
  void open(const std::string& name, const Attributes& attributes, size_t children) {
    add_text(name);
    tree_.number(attributes.size());
    for (const auto& [key, value] : attributes) {
      add_text(key);
      add_text(value);
    }
    tree_.number(children);
  }

  void add_text(const std::string& text) {
    const auto [number, is_new] = places_.add(text);
    if (is_new) texts_.text(text);
    tree_.number(number);
  }

  const std::vector<std::string>& label_keys_;
  std::vector<std::string> label_fields_;
  Interner<std::string> places_;
  JfrFields texts_;
  JfrFields tree_;
};

}  // namespace

JfrFields jfr_metadata(const std::vector<std::string>& label_keys) {
  return JfrMetadata(label_keys).write();
}

}  // namespace hotseam::output
