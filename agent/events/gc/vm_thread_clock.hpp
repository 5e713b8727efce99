// Tells when the JVM's VM thread reads the clock. No event reports safepoints, but that thread times each one.
#pragma once

#include "agent/events/event_source.hpp"

namespace hotseam::agent {

// It runs on the VM thread, perhaps while the application is stopped, so it neither calls the JVM nor waits.
using ClockListener = void(uint64_t monotonic_ns);

// On a thread of the JVM, once that has started. The hook stays, and costs other threads a comparison and a jump.
Status listen_to_vm_thread_clock(const SourceContext& context, ClockListener* listener);
void stop_listening_to_vm_thread_clock();

}  // namespace hotseam::agent
