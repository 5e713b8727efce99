#include "agent/events/gc/vm_thread_clock.hpp"

#include <ctime>

#include "agent/events/vm_thread.hpp"
#include "agent/patch/import_patch.hpp"
#include "agent/patch/module_extent.hpp"
#include "base/units.hpp"

namespace hotseam::agent {
namespace {

// On a cache line of its own, since each System.nanoTime reads it.
struct alignas(64) ClockHook {
  std::atomic<unwind::Address> listened_thread{0};  // its thread pointer
  int (*original)(clockid_t, timespec*) = nullptr;
  std::atomic<ClockListener*> listener{nullptr};
  bool is_placed = false;
};
constinit ClockHook g_clock_hook;

[[gnu::noinline]] int read_clock_and_notify(clockid_t clock, timespec* time) {
  const int status = g_clock_hook.original(clock, time);
  if (status == 0 && clock == CLOCK_MONOTONIC) g_clock_hook.listener.load()(time->tv_sec * kSecond + time->tv_nsec);
  return status;
}

int on_clock_gettime(clockid_t clock, timespec* time) {
  const auto self = reinterpret_cast<unwind::Address>(__builtin_thread_pointer());
  return self == g_clock_hook.listened_thread ? read_clock_and_notify(clock, time) : g_clock_hook.original(clock, time);
}

// JDK 8 and 11 do not import the function, but look it up and keep it in a variable or two.
bool place_clock_hook(const void* address_in_libjvm) {
  g_clock_hook.original = clock_gettime;
  if (patch_import(address_in_libjvm, "clock_gettime", reinterpret_cast<void*>(on_clock_gettime))) return true;
  const ModuleExtent libjvm = extent_of(address_in_libjvm);
  const auto is_original = [](unwind::Address word) {
    return word == reinterpret_cast<unwind::Address>(clock_gettime);
  };
  bool is_placed = false;
  while (const unwind::Address place = libjvm.only_variable(is_original, 1)) {
    std::atomic_ref(*reinterpret_cast<decltype(ClockHook::original)*>(place)).store(on_clock_gettime);
    is_placed = true;
  }
  return is_placed;
}

// Its pthread_t, or 0.
unwind::Address pthread_of_vm_thread(const SourceContext& context) {
  const auto pthread_id = context.structs.find(hotspot::VmStructs::Kind::offset, "OSThread::_pthread_id");
  const unwind::Address thread = find_vm_thread(context.sampler);
  if (thread == 0 || !pthread_id) return 0;
  const unwind::ProcessMemory memory = context.sampler.memory();
  unwind::Reads in(memory);
  return in.word(in.word(thread + context.sampler.vm.thread.os_thread) + *pthread_id);
}

}  // namespace

Status listen_to_vm_thread_clock(const SourceContext& context, ClockListener* listener) {
  const unwind::Address thread = pthread_of_vm_thread(context);
  if (thread == 0) return Error{"its VM thread cannot be found"};
  if (!g_clock_hook.is_placed) {
    g_clock_hook.is_placed = place_clock_hook(reinterpret_cast<const void*>(context.vm->functions->GetEnv));
  }
  if (!g_clock_hook.is_placed) return Error{"its clock cannot be hooked"};
  g_clock_hook.listener = listener;
  // The C library keeps the two the same distance apart for every thread.
  g_clock_hook.listened_thread =
      thread + reinterpret_cast<unwind::Address>(__builtin_thread_pointer()) - pthread_self();
  return kOk;
}

void stop_listening_to_vm_thread_clock() {
  g_clock_hook.listened_thread = 0;
}

}  // namespace hotseam::agent
