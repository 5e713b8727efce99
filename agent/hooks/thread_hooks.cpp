#include "agent/hooks/thread_hooks.hpp"

#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <new>

#include "agent/patch/import_patch.hpp"
#include "agent/signal/gate.hpp"
#include "agent/support/contained.hpp"

namespace hotseam::agent {
namespace {

struct ThreadStart {
  void* (*routine)(void*);
  void* argument;
  std::array<char, 16> inherited_name{};
};

Sampler* g_hooked_sampler;
pthread_key_t g_end_key;
int g_pid;
// Not our own import, which another tool that patches imports, or a second copy of us, could point back here.
decltype(&pthread_create) g_pthread_create;

// A forked child has a copy of our state, perhaps with a lock held, and no thread to drain it.
bool is_profiling() {
  return g_hooked_sampler->running && getpid() == g_pid;
}

void on_thread_end(void* /*unused*/) {
  const Gate gate(*g_hooked_sampler);
  if (!is_profiling()) return;
  contained([] {
    send_own_kernel_name(*g_hooked_sampler, gettid());
    g_hooked_sampler->clocks->remove_current_thread();
  });
}

[[gnu::noinline]] ThreadStart on_thread_start(ThreadStart* start) {
  const ThreadStart copy = *start;
  delete start;
  const Gate gate(*g_hooked_sampler);
  if (!gate.is_open()) return copy;
  contained([&] {
    g_hooked_sampler->outbox.send_thread_news(gettid(), ThreadNews::started, copy.inherited_name.data(),
                                              copy.inherited_name.size());
    watch_for_end_of_current_thread();
    // HotSpot passes each of its threads its own record.
    g_hooked_sampler->clocks->add_current_thread(reinterpret_cast<unwind::Address>(copy.argument));
  });
  return copy;
}

// It ends in a tail call, so that no frame of ours stays on the thread's stack.
void* run_thread(void* data) {
  const ThreadStart start = on_thread_start(static_cast<ThreadStart*>(data));
  return start.routine(start.argument);
}

int create_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*), void* argument) {
  auto* start = is_profiling() ? new (std::nothrow) ThreadStart{routine, argument} : nullptr;
  if (start == nullptr) return g_pthread_create(thread, attributes, routine, argument);
  prctl(PR_GET_NAME, start->inherited_name.data());
  const int error = g_pthread_create(thread, attributes, run_thread, start);
  if (error != 0) delete start;
  return error;
}

}  // namespace

Status install_thread_hooks(Sampler& sampler) {
  g_hooked_sampler = &sampler;
  g_pid = getpid();
  g_pthread_create = pthread_create;
  if (pthread_key_create(&g_end_key, on_thread_end) != 0) return Error{"the process has no pthread key left"};
  redirect_function("pthread_create", reinterpret_cast<void*>(g_pthread_create),
                    reinterpret_cast<void*>(create_thread));
  return kOk;
}

void direct_thread_hooks_to(CpuClocks& clocks) {
  g_hooked_sampler->clocks = &clocks;
}

void watch_for_end_of_current_thread() {
  pthread_setspecific(g_end_key, &g_end_key);
}

void refresh_thread_hooks() {
  static ImportPatch patch("pthread_create", reinterpret_cast<void*>(create_thread));
  // The thread of a run that has ended may still be here.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  patch.apply();
}

}  // namespace hotseam::agent
