// What the hooks on deoptimization share. They run inside the JVM, in Java state or with its locks held, so they keep
// to a signal handler's rules.
#pragma once

#include "agent/events/deopt/osr_watch.hpp"
#include "agent/patch/module_extent.hpp"
#include "agent/signal/gate.hpp"
#include "agent/signal/stack_sender.hpp"
#include "hotspot/deopt/deopt_view.hpp"
#include "hotspot/deopt/rebuilt_frames.hpp"

namespace hotseam::agent {

using DeoptView = hotspot::DeoptView<unwind::ProcessMemory>;

// There is one, and it is never freed: a thread may be inside a hook at any time.
struct DeoptCapture {
  Sampler& sampler;
  hotspot::DeoptLayout layout;
  Result<hotspot::RebuiltFrames> values;
  ModuleExtent libjvm;

  std::atomic<bool> is_on{false};
  uint32_t run = 0;
  OsrWatch osr;
  // By JavaThread: the caller of the frame that it last deoptimized, if that one is to go too.
  struct DoomedCaller {
    unwind::Address sp, pc;
    uint32_t compile_id;
    uint32_t frames_since_walk;
  };
  LossyCache<DoomedCaller, 256> doomed_callers{};

  std::atomic<uint64_t> dropped{0};
  std::atomic<uint64_t> unreadable{0};
  std::atomic<uint64_t> without_values{0};
  std::atomic<uint64_t> unwatched{0};

  // What was noted in an earlier run is not found.
  uint64_t key_of(unwind::Address thread) const {
    return thread ^ uint64_t { run } << 47;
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

inline Outbox::Part part_of(std::string_view text) {
  return Outbox::bytes(text.data(), text.size());
}

}  // namespace hotseam::agent
