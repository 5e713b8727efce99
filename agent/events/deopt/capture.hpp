// What the hooks on deoptimization share. They run inside the JVM, in Java state or with its locks held, so they keep
// to a signal handler's rules.
#pragma once

#include <jvmti.h>

#include <mutex>

#include "agent/events/deopt/code_scan.hpp"
#include "agent/events/deopt/invalid_callers.hpp"
#include "agent/patch/module_extent.hpp"
#include "agent/patch/pointer_patch.hpp"
#include "agent/record/degradations.hpp"
#include "agent/signal/gate.hpp"
#include "agent/signal/stack_sender.hpp"
#include "hotspot/arch.hpp"
#include "hotspot/deopt/deopt_view.hpp"
#include "hotspot/deopt/rebuilt_frames.hpp"
#include "hotspot/heap/jdk_classes.hpp"

namespace hotseam::agent {

using DeoptView = hotspot::DeoptView<unwind::ProcessMemory>;

// A call from generated code to uncommon_trap or fetch_unroll_info.
struct BlobHook {
  using Function = void*(unwind::Address thread, int32_t request, int32_t mode);  // the second takes fewer of these

  std::string_view name;
  Function* original = nullptr;
  unwind::Address frame_size = 0;
  std::optional<hotspot::CallPatch> patch;
  bool is_applied = false;
};

struct BlobHooks {
  BlobHook trap{"uncommon_trap"};
  BlobHook jvmci_trap{"JVMCI's uncommon_trap"};
  BlobHook frame{"fetch_unroll_info"};
};

struct InvalidationHooks {
  std::array<PointerPatch<void(JNIEnv*, jclass, jobject site, jobject target)>, 2> set_target;
  PointerPatch<jvmtiError(jvmtiEnv*, jint, const jvmtiClassDefinition*)> redefine;
  PointerPatch<jvmtiError(jvmtiEnv*, jint, const jclass*)> retransform;
};

struct InvalidationState {
  // By JavaThread: its last Java frame when it invalidated code, with the lowest bit set; 0 once the cause is reported.
  LossyCache<unwind::Address, 256> invalidators;
  std::array<std::atomic<unwind::Address>, 2> call_site_methods;
  std::atomic<unwind::Address> operation_variable;  // where the VM thread keeps its present operation
  std::atomic<int> causes_under_way;
  // The JVM closes one nmethod at a time, and may write to its entry more than once.
  std::atomic<uint32_t> last_closed_id;
};

// There is one, and it is never freed: a thread may be inside a hook at any time.
struct DeoptCapture {
  Sampler& sampler;
  jvmtiEnv* jvmti;
  hotspot::DeoptLayout layout;
  Result<hotspot::RebuiltFrames> values;
  Result<hotspot::JdkClasses> classes;
  ModuleExtent libjvm;

  BlobHooks blobs{};
  InvalidationHooks patches{};
  InvalidationState invalidations{};
  // Held to place or remove hooks, and never across a call of JVMTI, which may wait for a safepoint.
  std::mutex hooks_mutex{};
  Degradations* degradations = nullptr;  // null between runs; guarded by `hooks_mutex`
  std::atomic<bool> is_on{false};
  uint32_t run = 0;
  NmethodWatch watch;
  CodeScan scan;
  InvalidCallers invalid_callers{};

  std::atomic<uint64_t> dropped{0};
  std::atomic<uint64_t> unreadable{0};
  std::atomic<uint64_t> without_values{0};
  std::atomic<uint64_t> unwatched{0};

  // The key includes the run, so that entries from an earlier run are not found.
  uint64_t key_of(unwind::Address thread) const {
    return thread ^ uint64_t { run } << 48;
  }

  // Calls work(view) unless the run is over, and keeps it from ending meanwhile.
  template <class Work>
  void if_on(Work work) {
    const Gate gate(sampler);
    if (!gate.is_open() || !is_on) return;
    const unwind::ProcessMemory memory = sampler.memory();
    work(DeoptView(memory, sampler.vm, layout));
  }
};

// Set before any hook is placed.
inline DeoptCapture* g_deopt_capture;

}  // namespace hotseam::agent
