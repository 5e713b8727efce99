#include "agent/hooks/thread_hooks.hpp"

#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <mutex>
#include <new>

#include "agent/patch/import_patch.hpp"
#include "agent/signal/gate.hpp"
#include "agent/support/run_catching.hpp"
#include "base/own_thread.hpp"
#include "base/thread_id.hpp"

namespace hotseam::agent {
namespace {

struct ThreadStart {
  void* (*routine)(void*);
  void* argument;
  std::array<char, 16> inherited_name{};
};

struct ThreadHooks {
  pthread_key_t end_key = 0;
  // Not our own import, which another tool that patches imports, or a second copy of us, could point back here.
  decltype(&pthread_create) create = nullptr;
  std::mutex patch_mutex;  // the thread of a run that has ended may still be refreshing the hooks
  unsigned long long loads_seen = 0;
};
constinit ThreadHooks g_thread_hooks;

bool is_profiling() {
  const Sampler& sampler = *g_sampler;
  return sampler.running && sampler.is_own_process();
}

void on_thread_end(void* /*unused*/) {
  Sampler& sampler = *g_sampler;
  if (SpanTable* spans = sampler.spans) spans->release(span_key(own_tid(), 0));
  const Gate gate(sampler);
  if (!is_profiling()) return;
  run_catching([&] {
    send_own_kernel_name(sampler, own_tid());
    sampler.clocks->remove_current_thread();
  });
}

void sample_current_thread(unwind::Address vm_thread, std::string_view inherited_name) {
  Sampler& sampler = *g_sampler;
  const Gate gate(sampler);
  if (!gate.is_open()) return;
  run_catching([&] {
    watch_for_end_of_current_thread();
    sampler.clocks->add_current_thread(vm_thread, inherited_name);
  });
}

[[gnu::noinline]] ThreadStart on_thread_start(ThreadStart* start) {
  const ThreadStart copy = *start;
  delete start;
  // HotSpot passes each of its threads its own record.
  sample_current_thread(reinterpret_cast<unwind::Address>(copy.argument), copy.inherited_name.data());
  return copy;
}

// It ends in a tail call, so that no frame of ours stays on the thread's stack.
void* run_thread(void* data) {
  const ThreadStart start = on_thread_start(static_cast<ThreadStart*>(data));
  return start.routine(start.argument);
}

int create_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*), void* argument) {
  auto* start = is_profiling() ? new (std::nothrow) ThreadStart{routine, argument} : nullptr;
  if (start == nullptr) return g_thread_hooks.create(thread, attributes, routine, argument);
  prctl(PR_GET_NAME, start->inherited_name.data());
  const int error = g_thread_hooks.create(thread, attributes, run_thread, start);
  if (error != 0) delete start;
  return error;
}

}  // namespace

Status prepare_thread_hooks() {
  if (pthread_key_create(&g_thread_hooks.end_key, on_thread_end) != 0)
    return Error{"the process has no pthread key left"};
  return kOk;
}

void install_thread_hooks() {
  g_thread_hooks.create = pthread_create;
  redirect_function("pthread_create", reinterpret_cast<void*>(g_thread_hooks.create),
                    reinterpret_cast<void*>(create_thread));
}

Status start_sampled_thread(const char* name, std::function<void()> routine) {
  return start_own_thread(name, g_sampler.load()->signal, [routine = std::move(routine)] {
    sample_current_thread(0, {});
    run_catching(std::cref(routine));  // a copy could run out of memory
  });
}

void watch_for_end_of_current_thread() {
  pthread_setspecific(g_thread_hooks.end_key, &g_thread_hooks.end_key);
}

void refresh_thread_hooks() {
  const std::lock_guard lock(g_thread_hooks.patch_mutex);
  patch_all_imports("pthread_create", reinterpret_cast<void*>(create_thread), g_thread_hooks.loads_seen);
}

}  // namespace hotseam::agent
