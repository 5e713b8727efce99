#include "hotspot/continuation_layout_reader.hpp"

#include "hotspot/arch.hpp"
#include "hotspot/heap/class_view.hpp"
#include "hotspot/heap/jdk_classes.hpp"
#include "hotspot/layout/vm_flags.hpp"
#include "hotspot/layout/vm_lookup.hpp"

namespace hotseam::hotspot {
namespace {

using unwind::ProcessMemory;

class ContinuationReader {
 public:
  ContinuationReader(const ProcessMemory& memory, const VmLayout& vm, const JdkClasses& jdk)
      : memory_(memory), in_(memory), vm_(vm), jdk_(jdk) {}

  const std::string& missing() const { return missing_; }

  // The JVM loads these classes as it starts.
  Address subclass_of_object(std::string_view name) {
    const Address found = jdk_.find_class(memory_, name);
    return found != 0 ? found : lack(name);
  }

  Offset optional_field(Address holder, std::string_view name) {
    Offset found = kAbsent;
    ClassView(in_, classes_, holder).for_each_field([&](const Field& field) {
      if (!field.is_static && in_.equals(field.name, name)) found = static_cast<Offset>(field.offset);
    });
    return found;
  }

  Offset field(Address holder, std::string_view name) {
    const Offset offset = optional_field(holder, name);
    return offset != kAbsent ? offset : lack(name);
  }

  Offset instance_size(Address holder) { return static_cast<Offset>(ClassView(in_, classes_, holder).instance_size()); }

  Address method(Address holder, std::string_view name) {
    const Address found = jdk_.find_method(memory_, holder, name);
    return found != 0 ? found : lack(name);
  }

  AddressRange stubs() {
    constexpr uint32_t kLongestName = 64;
    const CodeCache code(memory_, vm_);
    AddressRange found;
    code.for_each_blob([&](Address blob) {
      const TextRef name = in_.c_string(in_.word(blob + vm_.blob.name), kLongestName);
      std::string text(name.size, 0);
      memory_.copy(name.address, text.data(), text.size());
      // JDK 19 and 20 only number them.
      if (text.starts_with("StubRoutines (continuation") || text == "StubRoutines (3)") {
        found = {vm_.blob.code.in_blob(in_, blob), code.range_of(blob).end};
      }
      return found.start == 0;
    });
    return found;
  }

  Offset entry_offset(AddressRange stubs) {
    for (Address at = stubs.start; at + kWord <= stubs.end; ++at) {
      if (const std::optional<Offset> offset = continuation_entry_loaded_at(memory_, at)) return *offset;
    }
    return lack("the return barrier");
  }

 private:
  int lack(std::string_view what) {
    if (missing_.empty()) missing_ = what;
    return 0;
  }

  const ProcessMemory& memory_;
  Reads<ProcessMemory> in_;
  const VmLayout& vm_;
  const JdkClasses& jdk_;
  const ClassMetadata& classes_ = jdk_.metadata();
  std::string missing_;
};

}  // namespace

Result<ContinuationLayout> read_continuation_layout(const ProcessMemory& memory, const VmStructs& structs,
                                                    const VmLayout& vm) {
  if (!vm.has_virtual_threads || !flag_is_on(vm, "VMContinuations")) return ContinuationLayout{};
  const Result<JdkClasses> classes = JdkClasses::of(structs, vm);
  if (!classes) return classes.error();
  VmLookup lookup(structs);
  ContinuationReader reader(memory, vm, *classes);
  const Address continuation = reader.subclass_of_object("jdk/internal/vm/Continuation");
  const Address chunk = reader.subclass_of_object("jdk/internal/vm/StackChunk");
  const AddressRange stubs = reader.stubs();
  ContinuationLayout layout{.entry = reader.entry_offset(stubs),
                            .mounted_thread = lookup.offset({"JavaThread::_vthread"}),
                            .stubs = stubs,
                            .enter_code = classes->place_of_code(reader.method(continuation, "enterSpecial")),
                            .yield_code = classes->place_of_code(reader.method(continuation, "doYield")),
                            .outermost_method = reader.method(continuation, "enter"),
                            .thread_id = reader.field(reader.subclass_of_object("java/lang/Thread"), "tid"),
                            .newest_chunk = reader.field(continuation, "tail"),
                            .chunk_parent = reader.field(chunk, "parent"),
                            .chunk_size = reader.field(chunk, "size"),
                            .chunk_sp = reader.field(chunk, "sp"),
                            .chunk_bottom = reader.optional_field(chunk, "bottom"),
                            .chunk_frames = reader.instance_size(chunk)};
  Address virtual_thread = classes->find_class(memory, "java/lang/Thread");
  for (const char* name : {"java/lang/BaseVirtualThread", "java/lang/VirtualThread"}) {
    virtual_thread = classes->find_subclass(memory, virtual_thread, name);
  }
  if (lookup.has("JavaThread::_jvmti_vthread") &&
      classes->find_method(memory, virtual_thread, "switchToCarrierThread") != 0) {
    layout.posing_thread = lookup.offset({"JavaThread::_jvmti_vthread"});
  }
  if (layout.chunk_bottom == kAbsent) layout.chunk_arguments = reader.field(chunk, "argsize");
  if (!reader.missing().empty()) return Error{"cannot find " + reader.missing() + " in this JVM"};
  return lookup.if_complete(layout);
}

}  // namespace hotseam::hotspot
