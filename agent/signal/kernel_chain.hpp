// Finds the kernel's part of a sample in a perf event's ring. It is safe in a signal handler.
#pragma once

#include <linux/perf_event.h>
#include <ucontext.h>

#include <span>

#include "agent/signal/sampler.hpp"
#include "base/perf_events.hpp"
#include "unwind/arch.hpp"

namespace hotseam::agent {

// A perf event's ring is a page of bookkeeping and a page of samples, which the kernel writes backwards and over one
// another. So it is only read, and with guarded loads, since the end of a run may unmap it under a handler.
inline size_t perf_ring_size() {
  return 2 * unwind::page_size();
}

// A call chain in a ring: the kernel's pcs from the innermost, mixed with PERF_CONTEXT markers.
struct KernelChain {
  unwind::Address ring = 0;
  uint64_t start = 0;  // it wraps around
  uint64_t length = 0;
  unwind::Address entry = 0;  // the outermost pc, if there are no words

  uint64_t word(unwind::Reads<unwind::ProcessMemory>& in, int64_t index) const {
    return in.word(ring + unwind::page_size() + (start + index * 8) % unwind::page_size());
  }
};

// Of the record that starts at `at`.
inline KernelChain kernel_chain_at(unwind::Reads<unwind::ProcessMemory>& in, unwind::Address ring, uint64_t at) {
  constexpr uint64_t kLongestChain = 256;
  KernelChain chain{ring, at + 16};
  if (static_cast<uint32_t>(chain.word(in, -2)) == PERF_RECORD_SAMPLE) chain.length = chain.word(in, -1);
  return chain.length <= kLongestChain ? chain : KernelChain{};
}

inline KernelChain newest_kernel_chain(const unwind::ProcessMemory& memory, unwind::Address ring) {
  if (ring == 0) return {};
  unwind::Reads in(memory);
  return kernel_chain_at(in, ring, in.word(ring + offsetof(perf_event_mmap_page, data_head)));
}

// For a tick that found the thread in the kernel: the newest chain that began at the same pc and stack pointer. If
// there is none, all that is known is the kernel's entry, which `entries` learns from the chains of all threads.
inline KernelChain kernel_chain_for(const unwind::ProcessMemory& memory, unwind::Address ring,
                                    const unwind::KernelVisit& wanted, KernelEntries& entries) {
  unwind::Reads in(memory);
  const uint64_t head = in.word(ring + offsetof(perf_event_mmap_page, data_head));
  for (uint64_t at = head, size = 0; in.ok(); at += size) {
    size = KernelChain{ring, at}.word(in, 0) >> 48;
    if (size == 0 || at + size - head > unwind::page_size()) break;
    const KernelChain chain = kernel_chain_at(in, ring, at);
    if (chain.length == 0) continue;
    const auto end = static_cast<int64_t>(chain.length);
    // The registers follow the chain, and a word that tells their size.
    const unwind::KernelVisit visit =
        unwind::kernel_visit_of_sample(memory, [&](int64_t number) { return chain.word(in, end + 1 + number); });
    // The first word is a context marker, and the second is not a return address.
    if (end > 2 && (visit.is_system_call || visit.may_be_fault)) {
      (visit.is_system_call ? entries.of_calls : entries.of_faults) = chain.word(in, end - 1);
    }
    if (visit.pc == wanted.pc && visit.sp == wanted.sp) return chain;
  }
  return {.entry = wanted.is_system_call ? entries.of_calls : entries.of_faults};
}

// 0 if the ring is full.
inline unwind::Id kernel_site(Sampler& sampler, SampleCache& cache, unwind::Address address) {
  SamplerTables& tables = sampler.tables;
  if (const std::optional<unwind::Id> known = cache.kernel_sites.find(address)) return *known;
  // The address goes no further than the writer thread: agent/record/kernel_sites.hpp.
  const NativeSiteMessage site{++tables.ids.sites, ++tables.ids.modules, address};
  if (sampler.outbox.send(MessageType::kernel_site, {Outbox::head(site)}) != Outbox::Outcome::sent) return 0;
  cache.kernel_sites.put(address, site.id);
  return site.id;
}

// Gives the number of frames, innermost first, or nothing if they could not be defined.
[[gnu::noinline]] inline std::optional<size_t> read_kernel_frames(Sampler& sampler, SampleCache& cache,
                                                                  const KernelChain& chain,
                                                                  std::span<unwind::Id> sites) {
  const unwind::ProcessMemory memory = sampler.memory();
  unwind::Reads in(memory);
  size_t count = 0;
  if (chain.entry >= kLowestKernelAddress && !sites.empty()) {
    sites[count] = kernel_site(sampler, cache, chain.entry - 1);
    if (sites[count++] == 0) return std::nullopt;
  }
  for (uint64_t i = 0; i < chain.length && count < sites.size(); ++i) {
    const unwind::Address pc = chain.word(in, static_cast<int64_t>(i));
    if (pc < kLowestKernelAddress || pc >= PERF_CONTEXT_MAX) continue;
    sites[count] = kernel_site(sampler, cache, count == 0 ? pc : pc - 1);
    if (sites[count++] == 0) return std::nullopt;
  }
  return in.ok() ? count : 0;
}

}  // namespace hotseam::agent
