#pragma once

#include "agent/signal/vm_thread_finder.hpp"

namespace hotseam::agent {

// The JVM's record of its VM thread, or 0. Call it on a thread of the JVM, once that has started.
inline unwind::Address find_vm_thread(const Sampler& sampler) {
  if (sampler.threads == nullptr) return 0;
  const unwind::ProcessMemory memory = sampler.memory();
  const VmThreadFinder finder(sampler);
  for (const ThreadClock& clock : std::span(sampler.tables.clocks.data(), sampler.tables.used_clocks)) {
    if (clock.tid == 0) continue;
    for (const unwind::Address guess : {clock.vm_thread.load(), finder.find(clock.tid)}) {
      const hotspot::ThreadView thread(memory, sampler.vm, *sampler.threads, guess);
      hotspot::ThreadName name;
      if (guess == 0 || thread.tid() != clock.tid || thread.is_java_thread() || !thread.read_name(name)) continue;
      if (std::string_view(name.text.data(), name.size) == "VM Thread") return guess;
    }
  }
  return 0;
}

}  // namespace hotseam::agent
