// The kernel's part of a sampled stack. It keeps to the rules of a signal handler.
#pragma once

#include <linux/perf_event.h>

#include <span>

#include "agent/sampler.hpp"
#include "base/perf_events.hpp"

namespace hotseam::agent {

// A perf event's ring is a page of bookkeeping and a page of samples, which the kernel writes backwards and over one
// another. So it is only read, and with guarded loads, since the end of a run may unmap it under a handler.
constexpr size_t kPerfPage = 4096;
constexpr size_t kPerfRingSize = 2 * kPerfPage;

// 0 if the ring is full.
inline unwind::Id kernel_site(Sampler& sampler, SampleCache& cache, unwind::Address address) {
  SamplerTables& tables = sampler.tables;
  if (const std::optional<unwind::Id> known = cache.kernel_sites.find(address)) return *known;
  // The address goes no further than the writer thread: agent/perf/kernel_sites.hpp.
  const NativeSiteMessage site{++tables.ids.sites, ++tables.ids.modules, address};
  if (sampler.outbox.send(MessageType::kernel_site, {Outbox::head(site)}) != Outbox::Outcome::sent) return 0;
  cache.kernel_sites.put(address, site.id);
  return site.id;
}

// Gives the number of frames in the ring's newest sample, innermost first, or nothing if they could not be defined.
[[gnu::noinline]] inline std::optional<size_t> read_kernel_frames(Sampler& sampler, SampleCache& cache,
                                                                  unwind::Address ring, std::span<unwind::Id> sites) {
  constexpr uint64_t kLongestChain = kPerfPage / 16;
  const unwind::ProcessMemory memory = sampler.memory();
  unwind::Reads in(memory);
  const uint64_t head = in.word(ring + offsetof(perf_event_mmap_page, data_head));
  const auto word = [&](uint64_t index) { return in.word(ring + kPerfPage + (head + index * 8) % kPerfPage); };
  const uint64_t length = static_cast<uint32_t>(word(0)) == PERF_RECORD_SAMPLE ? word(1) : 0;
  size_t count = 0;
  for (uint64_t i = 0; i < std::min(length, kLongestChain) && count < sites.size(); ++i) {
    const unwind::Address pc = word(2 + i);
    if (pc < kLowestKernelAddress || pc >= PERF_CONTEXT_MAX) continue;
    sites[count] = kernel_site(sampler, cache, count == 0 ? pc : pc - 1);
    if (sites[count++] == 0) return std::nullopt;
  }
  return in.ok() ? count : 0;
}

}  // namespace hotseam::agent
