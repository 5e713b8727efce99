#pragma once

#include <mutex>
#include <utility>

#include "agent/events/event_source.hpp"
#include "agent/support/run_catching.hpp"

namespace hotseam::agent {

// A run's event sources. The thread that starts them may be waiting for the JVM while another ends the run.
class RunningSources {
 public:
  void start(const SourceContext& context) {
    const std::lock_guard lock(mutex_);
    if (are_stopped_) return;
    sources_ = make_event_sources(context.options);
    for (const auto& source : sources_) source->start(context);
  }

  void on_vm_ready(JNIEnv* jni) {
    const std::lock_guard lock(mutex_);
    if (are_stopped_) return;
    for (const auto& source : sources_) run_catching([&] { source->on_vm_ready(jni); });
  }

  void send_unfinished(bool all, bool waits_for_start, const std::function<void()>& make_room) {
    const std::unique_lock lock =
        waits_for_start ? std::unique_lock(mutex_) : std::unique_lock(mutex_, std::try_to_lock);
    if (!lock || are_stopped_) return;
    for (const auto& source : sources_) run_catching([&] { source->send_unfinished(all, make_room); });
  }

  // Never waits for a source that is starting.
  void poll() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return;
    for (const auto& source : sources_) source->poll();
  }

  void stop() {
    const std::lock_guard lock(mutex_);
    if (std::exchange(are_stopped_, true)) return;
    for (const auto& source : sources_) run_catching([&] { source->stop(); });
  }

  // No handler is at work.
  void destroy() {
    const std::lock_guard lock(mutex_);
    sources_.clear();
  }

 private:
  std::mutex mutex_;
  EventSources sources_;
  bool are_stopped_ = false;
};

}  // namespace hotseam::agent
