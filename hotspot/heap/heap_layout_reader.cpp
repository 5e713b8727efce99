#include "hotspot/heap/heap_layout_reader.hpp"

#include "hotspot/code/code_cache.hpp"
#include "hotspot/code/method.hpp"
#include "hotspot/heap/class_view.hpp"
#include "hotspot/layout/vm_flags.hpp"
#include "hotspot/layout/vm_lookup.hpp"

namespace hotseam::hotspot {
namespace {

using unwind::ProcessMemory;
using Collector = ReferenceLayout::Collector;

// The generations' tables are not exported. Each comes, after its size, behind pointers to the heap's page allocator
// and page table.
std::array<Address, 2> find_generations_forwardings(Reads<ProcessMemory>& in, VmLookup& vm, Address heap) {
  const Address allocator = heap + vm.offset({"ZHeap::_page_allocator"});
  const Address pages = heap + vm.offset({"ZHeap::_page_table"});
  std::vector<Address> tables;
  for (Address at = heap, end = heap + vm.size({"ZHeap"}); at + 4 * kWord <= end; at += kWord) {
    if (in.word(at) == allocator && in.word(at + kWord) == pages) {
      // Before those pointers is the generation's number, which is 0 for the young one.
      tables.insert(in.u8(at - kWord) == 0 ? tables.begin() : tables.end(), in.word(at + 3 * kWord));
    }
  }
  return tables.size() == 2 ? std::array{tables[0], tables[1]} : std::array<Address, 2>{};
}

// `z` is the first letter of the collector's types.
ReferenceLayout::Zgc read_zgc(Reads<ProcessMemory>& in, VmLookup& vm, const std::string& z, bool is_generational) {
  const auto variable = [&](const std::string& name) {
    const std::string type = z + "GlobalsForVMStructs::";
    return in.word(in.word(vm.address({type + "_instance_p"})) + vm.offset({type + "_" + z + name}));
  };
  const auto in_forwarding = [&](const std::string& name) { return vm.offset({z + "Forwarding::" + name}); };
  const Address heap = in.word(vm.address({"Universe::_collectedHeap"})) + vm.offset({z + "CollectedHeap::_heap"});
  ReferenceLayout::Zgc zgc{.offset_mask = in.word(variable("AddressOffsetMask")),
                           .good_mask = variable(is_generational ? "PointerLoadGoodMask" : "AddressGoodMask"),
                           .page_start = in_forwarding("_virtual"),
                           .alignment_shift = in_forwarding("_object_alignment_shift"),
                           .entry_count = in_forwarding("_entries"),
                           .entries = vm.size({z + "Forwarding"})};
  if (is_generational) {
    zgc.forwardings = find_generations_forwardings(in, vm, heap);
  } else {
    zgc.forwardings[0] =
        in.word(heap + vm.offset({z + "Heap::_forwarding_table"}) + vm.offset({z + "GranuleMapForForwarding::_map"}));
  }
  return zgc;
}

class ContinuationReader {
 public:
  ContinuationReader(const ProcessMemory& memory, const VmLayout& vm, const ClassMetadata& classes)
      : memory_(memory), in_(memory), vm_(vm), classes_(classes) {}

  const std::string& missing() const { return missing_; }

  // The JVM loads these classes as it starts.
  Address subclass_of_object(std::string_view name) {
    constexpr int kMostClasses = 1 << 22;
    Address next = ClassView(in_, classes_, in_.word(classes_.object_class)).first_subclass();
    for (int i = 0; i < kMostClasses && next != 0; ++i, next = ClassView(in_, classes_, next).next_sibling()) {
      if (in_.equals(ClassView(in_, classes_, next).name(), name)) return next;
    }
    return lack(name);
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

  Address method(Address methods, std::string_view name) {
    for (Address i = 0, count = in_.u16(methods); i < count; ++i) {
      const MethodView view(memory_, vm_, in_.word(methods + (i + 1) * kWord));
      const std::optional<MethodNames> names = view.valid() ? view.names() : std::nullopt;
      if (names && in_.equals(names->name, name)) return view.address();
    }
    return lack(name);
  }

  AddressRange stubs() {
    constexpr uint32_t kLongestName = 64;
    const CodeCache code(memory_, vm_);
    AddressRange found;
    code.for_each_blob([&](Address blob) {
      const TextRef name = in_.c_string(in_.word(blob + vm_.blob.name), kLongestName);
      std::string text(name.size, 0);
      if (memory_.copy(name.address, text.data(), text.size()) && text.starts_with("StubRoutines (continuation")) {
        found = {vm_.blob.code.in_blob(in_, blob), code.range_of(blob).end};
      }
      return found.start == 0;
    });
    return found;
  }

  // The return barrier begins with mov OFFSET(%r15), %rsp.
  Offset entry_offset(AddressRange stubs) {
    constexpr uint32_t kLoadStackPointer = 0xa78b49;
    for (Address at = stubs.start; at + kWord <= stubs.end; ++at) {
      if ((in_.u32(at) & 0xffffff) == kLoadStackPointer) return in_.i32(at + 3);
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
  const ClassMetadata& classes_;
  std::string missing_;
};

}  // namespace

ReferenceLayout read_reference_layout(const ProcessMemory& memory, const VmStructs& structs, const VmLayout& vm) {
  Reads in(memory);
  ReferenceLayout layout{.is_compressed = flag_is_on(vm, "UseCompressedOops"),
                         .narrow_base = in.word(vm.heap.narrow_base),
                         .narrow_shift = in.u32(vm.heap.narrow_shift) % 32};
  if (flag_is_on(vm, "UseShenandoahGC")) layout.collector = Collector::shenandoah;
  if (!flag_is_on(vm, "UseZGC")) return layout;

  VmLookup lookup(structs);
  const bool is_older_of_two = lookup.has("XHeap::_page_table") && !flag_is_on(vm, "ZGenerational");
  const bool is_generational = !is_older_of_two && lookup.has("ZGlobalsForVMStructs::_ZPointerLoadGoodMask");
  const ReferenceLayout::Zgc zgc = read_zgc(in, lookup, is_older_of_two ? "X" : "Z", is_generational);
  // JDK 11 keeps its forwardings otherwise. It has no virtual threads, and its pointers are addresses.
  if (!lookup.if_complete(zgc) && !is_generational) return layout;
  layout.collector = is_generational ? Collector::generational_zgc : Collector::zgc;
  layout.zgc = zgc;
  return layout;
}

Result<ContinuationLayout> read_continuation_layout(const ProcessMemory& memory, const VmStructs& structs,
                                                    const VmLayout& vm) {
  if (!vm.has_virtual_threads || !flag_is_on(vm, "VMContinuations")) return ContinuationLayout{};
  const Result<ClassMetadata> classes = read_class_metadata(structs);
  if (!classes) return classes.error();
  VmLookup lookup(structs);
  ContinuationReader reader(memory, vm, *classes);
  const Address continuation = reader.subclass_of_object("jdk/internal/vm/Continuation");
  const Address chunk = reader.subclass_of_object("jdk/internal/vm/StackChunk");
  const Address methods = Reads(memory).word(continuation + lookup.offset({"InstanceKlass::_methods"}));
  const Offset code = lookup.offset({"Method::_code"});
  const AddressRange stubs = reader.stubs();
  ContinuationLayout layout{.entry = reader.entry_offset(stubs),
                            .mounted_thread = lookup.offset({"JavaThread::_vthread"}),
                            .stubs = stubs,
                            .enter_code = reader.method(methods, "enterSpecial") + code,
                            .yield_code = reader.method(methods, "doYield") + code,
                            .outermost_method = reader.method(methods, "enter"),
                            .thread_id = reader.field(reader.subclass_of_object("java/lang/Thread"), "tid"),
                            .newest_chunk = reader.field(continuation, "tail"),
                            .chunk_parent = reader.field(chunk, "parent"),
                            .chunk_size = reader.field(chunk, "size"),
                            .chunk_sp = reader.field(chunk, "sp"),
                            .chunk_bottom = reader.optional_field(chunk, "bottom"),
                            .chunk_frames = reader.instance_size(chunk)};
  if (layout.chunk_bottom == kAbsent) layout.chunk_arguments = reader.field(chunk, "argsize");
  if (!reader.missing().empty()) return Error{"cannot find " + reader.missing() + " in this JVM"};
  return lookup.if_complete(layout);
}

}  // namespace hotseam::hotspot
