// What a weak reference of JNI tells of its object.
#pragma once

#include "hotspot/layout/vm_flags.hpp"
#include "hotspot/layout/vm_lookup.hpp"

namespace hotseam::hotspot {

// G1 keeps large objects in regions of their own, where a young collection takes a weak reference for a strong one.
struct Humongous {
  uint64_t larger_than = UINT64_MAX;  // in bytes; as it is here under any other collector
  Address full_collections = 0;       // of a 32-bit counter, or 0
};

// Once the heap exists.
template <Memory M>
Humongous read_humongous(const M& memory, const VmStructs& structs, const VmLayout& layout) {
  constexpr uint64_t kSmallestRegion = 1024 * 1024;
  if (!flag_is_on(layout, "UseG1GC")) return {};
  VmLookup vm(structs);
  Reads in(memory);
  const uint64_t region = in.word(vm.address({"G1HeapRegion::GrainBytes", "HeapRegion::GrainBytes"}));
  // The counter is not exported, and follows that of all collections.
  const Address counter = in.word(vm.address({"Universe::_collectedHeap"})) +
                          vm.offset({"CollectedHeap::_total_collections"}) + sizeof(uint32_t);
  return in.ok() && vm.if_complete(kOk) ? Humongous{region / 2, counter} : Humongous{kSmallestRegion / 2};
}

// Whether the collector has cleared a weak reference of JNI, asked on any thread. The reference is a tagged pointer
// to a word, in which generational ZGC leaves colour bits.
template <Memory M>
bool is_cleared(const M& memory, Address weak_reference) {
  constexpr int kColourBits = 16;
  return Reads(memory).word(weak_reference & ~Address{kWord - 1}) >> kColourBits == 0;
}

}  // namespace hotseam::hotspot
