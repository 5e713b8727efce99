// Walks a stack into the ring, for any event. It is safe in a signal handler.
#pragma once

#include "agent/signal/kernel_chain.hpp"
#include "agent/signal/sampler.hpp"

namespace hotseam::agent {

// What the transcriber needs to know of an event besides its stack. None of the parts may fault.
using Details = std::array<Outbox::Part, 4>;

struct StackRequest {
  int tid;
  uint32_t count;
  size_t most_sites;
  Event event = Event::cpu;
  unwind::Address java_thread = 0;  // 0 for the current thread; any other must not be running
  Details details{};
  KernelChain kernel{};
  uint64_t duration_ns = 0;  // the sample is spread over so long a time before it
  SampleLabels labels{};
  bool needs_spare_stack = false;  // for a hook that may run with little stack left, as that of malloc does
  StackProbe* probe = nullptr;     // takes the stack in place of the ring
};

// False if the ring is full.
bool send_stack(Sampler& sampler, const unwind::Frame& top, const StackRequest& request);

// The place at which an nmethod is entered. 0 if it could not be recorded.
unwind::Id define_entry_site(Sampler& sampler, unwind::Address nmethod);

// These are 0 for a thread that the JVM does not know as such.
unwind::Address own_vm_thread(const hotspot::ThreadLayout* layout);
unwind::Address own_java_thread(const Sampler& sampler);

// What the current thread is compiling, if it is one of the JVM's own compilers.
std::optional<hotspot::CompileTask> own_compile_task(const Sampler& sampler);

// Gives what work(workspace) gives, or zero if all workspaces are taken.
template <class Work>
std::invoke_result_t<Work, Workspace&> with_workspace(Sampler& sampler, Work work) {
  for (Workspace& workspace : sampler.tables.workspaces) {
    if (workspace.in_use.load(std::memory_order_relaxed) || workspace.in_use.exchange(true)) continue;
    const auto result = work(workspace);
    workspace.in_use.store(false, std::memory_order_release);
    return result;
  }
  return {};
}

}  // namespace hotseam::agent
