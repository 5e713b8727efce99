#include "hotspot/threads/blocked_timer.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

namespace hotseam::hotspot {
namespace {

// How a ThreadStatistics begins, in every JDK.
struct ThreadStatistics {
  struct Counter {
    uint64_t count;
    uint64_t total_ns;
    uint64_t start_ns;
    uint8_t is_running;
  };
  Counter blocked, waited, slept;
};

ThreadStatistics statistics_at(const unwind::ProcessMemory& memory, Address place) {
  ThreadStatistics statistics{};
  const Address address = unwind::read_word(memory, place).value_or(0);
  return memory.copy(address, &statistics, sizeof statistics) ? statistics : ThreadStatistics{};
}

// It lies in the folder above libjvm's. The JVM may load and initialize it again later, which does no harm.
void* load_management_library(JNIEnv* jni) {
  JavaVM* vm = nullptr;
  Dl_info libjvm{};
  if (jni->GetJavaVM(&vm) != JNI_OK || dladdr(reinterpret_cast<void*>(vm->functions->GetEnv), &libjvm) == 0)
    return nullptr;
  const std::string path = libjvm.dli_fname;
  void* library = dlopen((path.substr(0, path.rfind('/')) + "/../libmanagement.so").c_str(), RTLD_LAZY);
  auto* on_load =
      library != nullptr ? reinterpret_cast<jint (*)(JavaVM*, void*)>(dlsym(library, "JNI_OnLoad")) : nullptr;
  const bool is_ready = on_load != nullptr && on_load(vm, nullptr) > 0;
  jni->ExceptionClear();
  return is_ready ? library : nullptr;
}

}  // namespace

std::optional<bool> set_contention_monitoring(JNIEnv* jni, bool is_on) {
  static void* const library = load_management_library(jni);
  if (library == nullptr) return std::nullopt;
  auto* get = reinterpret_cast<jboolean (*)(JNIEnv*, jobject)>(
      dlsym(library, "Java_sun_management_VMManagementImpl_isThreadContentionMonitoringEnabled"));
  auto* set = reinterpret_cast<void (*)(JNIEnv*, jclass, jboolean)>(
      dlsym(library, "Java_sun_management_ThreadImpl_setThreadContentionMonitoringEnabled0"));
  if (get == nullptr || set == nullptr) return std::nullopt;
  const bool was_on = get(jni, nullptr) == JNI_TRUE;
  set(jni, nullptr, is_on ? JNI_TRUE : JNI_FALSE);
  return was_on;
}

uint64_t BlockedTimer::running_since(const unwind::ProcessMemory& memory, Address java_thread) const {
  if (java_thread == 0) return 0;
  const ThreadStatistics::Counter blocked = statistics_at(memory, java_thread + statistics).blocked;
  return blocked.is_running == 1 ? zero_ns + blocked.start_ns : 0;
}

std::optional<BlockedTimer> find_blocked_timer(const unwind::ProcessMemory& memory, const VmStructs& structs,
                                               JNIEnv* jni, Address java_thread) {
  constexpr uint64_t kSleeps = 5;
  jclass thread = jni->FindClass("java/lang/Thread");
  jmethodID sleep = thread != nullptr ? jni->GetStaticMethodID(thread, "sleep", "(J)V") : nullptr;
  jni->ExceptionClear();
  if (sleep == nullptr || java_thread == 0) return std::nullopt;

  std::vector<ThreadStatistics::Counter> before(structs.find(VmStructs::Kind::size, "JavaThread").value_or(0) / kWord);
  for (size_t i = 0; i < before.size(); ++i) before[i] = statistics_at(memory, java_thread + i * kWord).slept;
  std::optional<BlockedTimer> timer;
  for (uint64_t sleeps = 1; sleeps <= kSleeps; ++sleeps) {
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    jni->CallStaticVoidMethod(thread, sleep, jlong{0});
    jni->ExceptionClear();
    for (size_t i = 0; i < before.size() && !timer; ++i) {
      const ThreadStatistics::Counter slept = statistics_at(memory, java_thread + i * kWord).slept;
      if (slept.count == before[i].count + 1 && slept.start_ns > before[i].start_ns &&
          slept.total_ns > before[i].total_ns) {
        timer = {static_cast<Offset>(i * kWord)};
      }
    }
    if (!timer) break;
    const ThreadStatistics::Counter slept = statistics_at(memory, java_thread + timer->statistics).slept;
    if (slept.count != before[timer->statistics / kWord].count + sleeps) return std::nullopt;
    // Each sleep began a little after `now`, so the latest is the nearest.
    timer->zero_ns = std::max<uint64_t>(timer->zero_ns, now.count() - slept.start_ns);
  }
  return timer;
}

}  // namespace hotseam::hotspot
