#pragma once

#include <jvmti.h>

#include "agent/crash/crash_handler.hpp"
#include "agent/record/stub_names.hpp"
#include "hotspot/layout/vm_structs.hpp"
#include "hotspot/vm_layout_reader.hpp"

namespace hotseam::agent {

// What the agent keeps from its first run to the end of the process. It is never freed, since a signal may be pending
// and the JVM's threads may be in a hook at any time.
class AgentState {
 public:
  // Reads the JVM's layout and installs the fault guard and the thread hooks.
  static Result<AgentState*> create(JavaVM* vm);

  const void* address_in_libjvm() const { return reinterpret_cast<const void*>(jvmti->functions->GetPhase); }

  // Touches the caches and the ring in advance. Otherwise the handlers would take two faults for each page, which costs
  // more than the walks of a short run.
  void fill_caches();

  // Forgets every id and message, and gives their pages back. The gate is closed and no handler is at work.
  void wipe();

  JavaVM* const vm;
  jvmtiEnv* const jvmti;
  const hotspot::VmStructs structs;
  Outbox outbox;
  Sampler sampler;
  StubNames stub_names;
  RunEnd run_end;
  hotspot::ThreadLayout thread_layout;                   // what `sampler.threads` points to
  std::optional<Result<hotspot::JitLayout>> jit_layout;  // what `sampler.jit` points to
  std::vector<hotspot::Lack> lacks;
  std::string continuation_failure;
  bool has_code_with_coarse_lines = false;
  void (*on_vm_init)(JNIEnv* jni) = nullptr;
  void (*on_vm_death)(JNIEnv* jni) = nullptr;

 private:
  AgentState(JavaVM* java_vm, jvmtiEnv* environment, hotspot::VmStructs vm_structs, const hotspot::VmLayout& layout,
             SamplerTables& tables, std::span<uint64_t> ring);

  std::span<uint64_t> ring_;
};

// Null until the first run starts. For callbacks of the JVM, which take no argument of ours.
inline AgentState* g_agent;

}  // namespace hotseam::agent
