#include "hotspot/code/started_layout.hpp"

#include "hotspot/code/code_cache.hpp"
#include "hotspot/layout/vm_lookup.hpp"

namespace hotseam::hotspot {

Address find_counter(const unwind::ProcessMemory& memory, const VmStructs& structs, std::string_view name) {
  constexpr uint32_t kMostCounters = 1 << 16;
  VmLookup vm(structs);
  Reads in(memory);
  const Address prologue = in.word(vm.address({"PerfMemory::_prologue"}));
  const uint32_t count = in.u32(prologue + vm.offset({"PerfDataPrologue::num_entries"}));
  Address entry = prologue + in.u32(prologue + vm.offset({"PerfDataPrologue::entry_offset"}));
  const Offset entry_length = vm.offset({"PerfDataEntry::entry_length"});
  const Offset name_offset = vm.offset({"PerfDataEntry::name_offset"});
  const Offset data_offset = vm.offset({"PerfDataEntry::data_offset"});
  if (!vm.if_complete(prologue)) return 0;
  for (uint32_t i = 0; i < std::min(count, kMostCounters) && in.ok(); ++i, entry += in.u32(entry + entry_length)) {
    if (!in.equals(in.c_string(entry + in.u32(entry + name_offset), name.size() + 1), name)) continue;
    const Address value = entry + in.u32(entry + data_offset);
    return in.ok() ? value : 0;
  }
  return 0;
}

void note_start_of_jvm(const unwind::ProcessMemory& memory, const VmStructs& structs, VmLayout& layout) {
  layout.started = {read_code_extent(memory, layout), find_counter(memory, structs, "sun.rt.safepoints")};
  const CodeExtent& code = layout.started.code;
  if (code.range.end != 0 && code.interpreter.start != 0 && code.call_stub_return != 0)
    __atomic_store_n(&layout.has_started, true, __ATOMIC_RELEASE);
}

}  // namespace hotseam::hotspot
