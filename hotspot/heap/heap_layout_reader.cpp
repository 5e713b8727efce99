#include "hotspot/heap/heap_layout_reader.hpp"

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

}  // namespace hotseam::hotspot
