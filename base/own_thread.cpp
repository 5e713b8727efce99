#include "base/own_thread.hpp"

#include <pthread.h>

#include <cerrno>
#include <csignal>
#include <memory>

#include "base/file.hpp"

namespace hotseam {

Status start_own_thread(const char* name, int sample_signal, std::function<void()> routine) {
  struct Start {
    const char* name;
    std::function<void()> routine;
  };
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  // SIGSTKFLT is the next that samples would move to.
  for (const int signal : {sample_signal, SIGSTKFLT, SIGSEGV, SIGBUS}) sigdelset(&blocked, signal);
  const auto run = [](void* data) -> void* {
    const std::unique_ptr<Start> start(static_cast<Start*>(data));
    pthread_setname_np(pthread_self(), start->name);
    start->routine();
    return nullptr;
  };
  auto* start = new Start{name, std::move(routine)};
  pthread_t thread{};
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  errno = pthread_create(&thread, nullptr, run, start);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (errno != 0) {
    delete start;
    return system_error("cannot start a thread");
  }
  pthread_detach(thread);
  return kOk;
}

}  // namespace hotseam
