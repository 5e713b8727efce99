#include "hotspot/threads/safepoint_marks.hpp"

#include "hotspot/code/started_layout.hpp"
#include "hotspot/layout/local_symbols.hpp"

namespace hotseam::hotspot {

std::optional<SafepointMarks> find_safepoint_marks(const unwind::ProcessMemory& memory, const VmStructs& structs,
                                                   const void* address_in_libjvm) {
  const auto are_found = [](const SafepointMarks& marks) { return marks.begun != 0 && marks.ended != 0; };
  const SafepointMarks counters{find_counter(memory, structs, "sun.rt.safepoints"),
                                find_counter(memory, structs, "sun.rt.safepointSyncTime"),
                                find_counter(memory, structs, "sun.rt.safepointTime")};
  if (are_found(counters)) return counters;

  const LocalSymbols symbols(address_in_libjvm);
  const SafepointMarks times{symbols.address_of("_ZN16SafepointTracing29_last_safepoint_begin_time_nsE"),
                             symbols.address_of("_ZN16SafepointTracing28_last_safepoint_sync_time_nsE"),
                             symbols.address_of("_ZN16SafepointTracing27_last_safepoint_end_time_nsE")};
  if (are_found(times)) return times;
  const SafepointMarks timers{symbols.address_of("_ZN14RuntimeService16_safepoint_timerE"), 0,
                              symbols.address_of("_ZN14RuntimeService10_app_timerE")};
  return are_found(timers) ? std::optional(timers) : std::nullopt;
}

}  // namespace hotseam::hotspot
