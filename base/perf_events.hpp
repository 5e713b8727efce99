// The perf events that can be asked for by name, in the spelling of perf and async-profiler.
#pragma once

#include <linux/perf_event.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace hotseam {

// Kernel frames belong to modules of this name: base/kernel_symbols.hpp.
constexpr std::string_view kKernelModule = "[kernel]";
constexpr std::string_view kBootIdFile = "/proc/sys/kernel/random/boot_id";
constexpr uint64_t kLowestKernelAddress = uint64_t{1} << 63;

struct PerfEventKind {
  std::string_view name;
  uint32_t type;
  uint64_t config;
  uint64_t default_period;
  bool happens_in_kernel = false;  // so a counter for user mode would stay at 0
};

constexpr PerfEventKind cache_load_misses(std::string_view name, uint64_t cache, uint64_t default_period) {
  return {name, PERF_TYPE_HW_CACHE, cache | PERF_COUNT_HW_CACHE_OP_READ << 8 | PERF_COUNT_HW_CACHE_RESULT_MISS << 16,
          default_period};
}

inline constexpr auto kPerfEvents = std::to_array<PerfEventKind>({
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 1},
    {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN, 1},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ, 1},
    {"alignment-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS, 1},
    {"emulation-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS, 1},
    {"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, 2, true},
    {"cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS, 1, true},
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 1'000'000},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 1'000'000},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, 1'000'000},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, 1000},
    {"branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 1'000'000},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 1'000'000},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, 1000},
    {"bus-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES, 1'000'000},
    {"ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES, 1'000'000},
    cache_load_misses("L1-dcache-load-misses", PERF_COUNT_HW_CACHE_L1D, 1'000'000),
    cache_load_misses("LLC-load-misses", PERF_COUNT_HW_CACHE_LL, 1000),
    cache_load_misses("dTLB-load-misses", PERF_COUNT_HW_CACHE_DTLB, 1000),
});

// Null if there is none of that name.
constexpr const PerfEventKind* find_perf_event(std::string_view name) {
  for (const PerfEventKind& kind : kPerfEvents) {
    if (kind.name == name) return &kind;
  }
  return nullptr;
}

constexpr bool is_perf_event(std::string_view name) {
  return find_perf_event(name) != nullptr;
}

// "page-faults, minor-faults, ..."
inline std::string perf_event_names() {
  std::string names;
  for (const PerfEventKind& kind : kPerfEvents) names.append(names.empty() ? "" : ", ").append(kind.name);
  return names;
}

}  // namespace hotseam
