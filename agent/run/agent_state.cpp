#include "agent/run/agent_state.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "agent/hooks/signal_hooks.hpp"
#include "agent/hooks/thread_hooks.hpp"
#include "agent/support/private_heap.hpp"
#include "base/file.hpp"
#include "hotspot/layout/vm_flags.hpp"
#include "unwind/fault_guard.hpp"

namespace hotseam::agent {
namespace {

size_t ring_size() {
  constexpr size_t kPerProcessor = 256 * 1024;
  return std::bit_ceil(std::clamp<size_t>(sysconf(_SC_NPROCESSORS_ONLN), 4, 32) * kPerProcessor);
}

Result<hotspot::VmStructs> structs_of(JavaVM* vm) {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(vm->functions->GetEnv), &library);
  return hotspot::VmStructs::of(dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD));
}

// With -Xcheck:jni the JVM complains, on standard output, of any SIGSEGV handler but its own.
bool must_read_through_kernel(const hotspot::VmLayout& vm) {
  return hotspot::flag_is_on(vm, "CheckJNICalls") &&
         unwind::read_word(unwind::ProcessMemory::through_kernel(), vm.call_stub_return).has_value();
}

}  // namespace

Result<AgentState*> AgentState::create(JavaVM* vm) {
  Result<hotspot::VmStructs> structs = structs_of(vm);
  if (!structs) return structs.error();
  std::vector<hotspot::Lack> lacks;
  const Result<hotspot::VmLayout> layout = hotspot::read_vm_layout(*structs, &lacks);
  if (!layout) return layout.error();
  jvmtiEnv* jvmti = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_0) != JNI_OK) {
    return Error{"this JVM has no JVMTI; use one that is not built as 'minimal'"};
  }
  const size_t ring_bytes = ring_size();
  auto* tables = static_cast<SamplerTables*>(zeroed_pages(sizeof(SamplerTables)));
  auto* ring = static_cast<uint64_t*>(zeroed_pages(ring_bytes));
  if (tables == nullptr || ring == nullptr) return system_error("cannot reserve memory for profiling");

  std::unique_ptr<AgentState> agent(
      new AgentState(vm, jvmti, std::move(*structs), *layout, *tables, {ring, ring_bytes / sizeof *ring}));
  agent->lacks = std::move(lacks);
  // Only once: a handler that comes later passes faults on to ours, and ours must not pass them back.
  if (!agent->sampler.reads_through_kernel) {
    if (const Status guarded = unwind::install_fault_guard(); !guarded) return guarded.error();
  }
  if (const Status prepared = prepare_thread_hooks(); !prepared) return prepared.error();
  g_sampler = &agent->sampler;
  install_thread_hooks();
  install_signal_hooks();
  return agent.release();
}

AgentState::AgentState(JavaVM* java_vm, jvmtiEnv* environment, hotspot::VmStructs vm_structs,
                       const hotspot::VmLayout& layout, SamplerTables& tables, std::span<uint64_t> ring)
    : vm(java_vm),
      jvmti(environment),
      structs(std::move(vm_structs)),
      outbox(ring),
      sampler{.vm = layout,
              .loader = unwind::own_loader_list(layout.call_stub_return),
              .reads_through_kernel = must_read_through_kernel(layout),
              .pid = getpid(),
              .tables = tables,
              .outbox = outbox},
      ring_(ring) {}

void AgentState::fill_caches() {
  fill_pages(&sampler.tables.cache(), sizeof(PagedCache));
  fill_pages(ring_.data(), ring_.size_bytes());
}

void AgentState::wipe() {
  // Nobody is writing, so this reaches the ring's head.
  outbox.ring().drain([](uint32_t /*type*/, const char* /*data*/, size_t /*size*/) {});
  outbox.forget_thread_updates();
  zero_pages(ring_.data(), ring_.size_bytes());
  zero_pages(&sampler.tables, sizeof sampler.tables);
  sampler.dropped = 0;
  sampler.postponed = 0;
}

}  // namespace hotseam::agent
