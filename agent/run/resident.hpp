#pragma once

#include <jvmti.h>

#include "agent/crash/crash_handler.hpp"
#include "agent/record/stub_names.hpp"
#include "hotspot/layout/vm_structs.hpp"

namespace hotseam::agent {

// What the agent keeps from its first run to the end of the process. It is never freed, since a signal may be pending
// and the JVM's threads may be in a hook at any time.
class Resident {
 public:
  // Reads the JVM's layout and installs the fault guard and the thread hooks.
  static Result<Resident*> create(JavaVM* vm);

  // False in a forked child.
  bool is_own_process() const;
  const void* address_in_libjvm() const { return reinterpret_cast<const void*>(jvmti->functions->GetPhase); }

  // Or the handlers would take two faults for each of these pages, which costs more than the walks of a short run.
  void fill_caches();

  // Forgets every id and message, and gives their pages back. The gate is closed and no handler is at work.
  void wipe();

  JavaVM* const vm;
  jvmtiEnv* const jvmti;
  const hotspot::VmStructs structs;
  Outbox outbox;
  Sampler sampler;
  StubNames stub_names;
  Ending ending;
  hotspot::ThreadLayout thread_layout;  // what `sampler.threads` points to
  std::string continuation_failure;
  bool has_code_with_coarse_lines = false;

 private:
  Resident(JavaVM* java_vm, jvmtiEnv* environment, hotspot::VmStructs vm_structs, const hotspot::VmLayout& layout,
           SamplerTables& tables, std::span<uint64_t> ring);

  std::span<uint64_t> ring_;
  int pid_;
};

}  // namespace hotseam::agent
