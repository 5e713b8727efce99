// Calls that a signal would cut short, and events that the kernel keeps its own count of.
#include <jni.h>
#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <ctime>

#include "jtreg/native/spin.hpp"

namespace subject {

void* sleeper_main(void* millis) {
  pthread_setname_np(pthread_self(), "native-sleeper");
  poll(nullptr, 0, *static_cast<jint*>(millis));
  return nullptr;
}

rusage own_usage() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage;
}

}  // namespace subject

extern "C" JNIEXPORT void JNICALL Java_hotseam_Waits_sleepOnNativeThread(JNIEnv*, jclass, jint millis) {
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, subject::sleeper_main, &millis) == 0) pthread_join(thread, nullptr);
}

// Work comes before each call, so that the thread is often seen running just as it is about to block.
extern "C" JNIEXPORT jint JNICALL Java_hotseam_Waits_countInterruptions(JNIEnv*, jclass, jint rounds) {
  const int epoll = epoll_create1(0);
  std::array<int, 2> pair{};
  const timeval timeout{0, 1000};
  if (epoll < 0 || socketpair(AF_UNIX, SOCK_STREAM, 0, pair.data()) != 0 ||
      setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) != 0) {
    return -1;
  }
  jint interruptions = 0;
  const auto count = [&](long result) {
    if (result < 0 && errno == EINTR) ++interruptions;
    subject::spin(200'000);
  };
  for (int i = 0; i < rounds; ++i) {
    epoll_event event{};
    timeval left = timeout;
    const timespec nap{0, 1'000'000};
    count(poll(nullptr, 0, 1));
    count(epoll_wait(epoll, &event, 1, 1));
    count(select(0, nullptr, nullptr, nullptr, &left));
    count(nanosleep(&nap, nullptr));
    count(recv(pair[0], &event, 1, 0));
  }
  for (const int fd : {epoll, pair[0], pair[1]}) close(fd);
  return interruptions;
}

extern "C" JNIEXPORT jlong JNICALL Java_hotseam_Waits_holdNativeLock(JNIEnv*, jclass, jboolean is_mutex, jint millis) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
  const auto begin = std::chrono::steady_clock::now();
  is_mutex != JNI_FALSE ? pthread_mutex_lock(&mutex) : pthread_rwlock_wrlock(&rwlock);
  const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - begin;
  poll(nullptr, 0, millis);
  is_mutex != JNI_FALSE ? pthread_mutex_unlock(&mutex) : pthread_rwlock_unlock(&rwlock);
  return waited.count();
}

extern "C" JNIEXPORT void JNICALL Java_hotseam_Waits_touchPages(JNIEnv*, jclass, jint pages) {
  constexpr size_t kPage = 4096;
  void* memory = mmap(nullptr, pages * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return;
  madvise(memory, pages * kPage, MADV_NOHUGEPAGE);
  for (jint i = 0; i < pages; ++i) static_cast<volatile char*>(memory)[i * kPage] = 1;
  munmap(memory, pages * kPage);
}

extern "C" JNIEXPORT jlong JNICALL Java_hotseam_Waits_pageFaults(JNIEnv*, jclass) {
  const rusage usage = subject::own_usage();
  return usage.ru_minflt + usage.ru_majflt;
}

extern "C" JNIEXPORT jlong JNICALL Java_hotseam_Waits_preemptions(JNIEnv*, jclass) {
  return subject::own_usage().ru_nivcsw;
}
