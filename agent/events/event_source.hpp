// What feeds a recording besides the CPU clocks.
#pragma once

#include <jni.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "agent/record/degradations.hpp"
#include "agent/signal/sampler.hpp"
#include "hotspot/layout/vm_structs.hpp"
#include "options/options.hpp"

namespace hotseam::agent {

struct SourceContext {
  // These live as long as the process.
  JavaVM* vm;
  const hotspot::VmStructs& structs;
  Sampler& sampler;
  // These live as long as the source.
  const Options& options;
  Degradations& degradations;
  bool vm_is_live;  // false at launch; true after an attach, and then this thread has a JNIEnv
};

// Each run makes its own sources, and destroys them after `stop` once no handler is at work. So what must outlast a
// run, such as a trampoline or a jvmtiEnv (each GetEnv makes a new one), belongs in a static with no destructor.
// Hooks and callbacks touch the source and the Sampler's tables only inside an open Gate (agent/signal/gate.hpp).
// Ids and caches are wiped between runs.
class EventSource {
 public:
  virtual ~EventSource() = default;

  // An error refuses the run before anything has started or any file is touched. It is called on a temporary source, so
  // `start` cannot rely on members that it sets.
  virtual Status check(JavaVM* /*vm*/, const Options& /*options*/) const { return kOk; }
  // On the thread that loads the agent, with the gate open. A source that cannot work reports a degradation.
  virtual void start(const SourceContext& context) = 0;
  // At VMInit, or straight after `start` in a live JVM. `sampler.threads` is set by now, if it ever will be.
  virtual void on_vm_ready(JNIEnv* /*jni*/) {}
  // On the writer's thread before `poll`, with the gate open. Sends the part so far of events that are still going on,
  // such as a long wait. With `all`, for a dump or the end of a file, none may be left for later. `make_room` empties
  // the ring.
  virtual void send_unfinished(bool /*all*/, const std::function<void()>& /*make_room*/) {}
  // On the writer's thread before each chunk; for the last one, after `stop`. It may come before `on_vm_ready`.
  virtual void poll() {}
  // Once, before the gate closes (a crash closes it first). The JVM may not know this thread, and may be dead.
  virtual void stop() = 0;
};

using EventSources = std::vector<std::unique_ptr<EventSource>>;

// The sources that the options ask for.
EventSources make_event_sources(const Options& options);

}  // namespace hotseam::agent
