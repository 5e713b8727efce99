// The one list of event sources.
#include "agent/events/event_source.hpp"

#include "agent/events/alloc/alloc_source.hpp"
#include "agent/events/deopt/deopt_source.hpp"
#include "agent/events/gc/pause_source.hpp"
#include "agent/events/lock/lock_source.hpp"
#include "agent/events/nativemem/nativemem_source.hpp"
#include "agent/events/wall/wall_source.hpp"

namespace hotseam::agent {
namespace {

// A source whose degradations concern only its own event.
class SourceOfEvent final : public EventSource, private Degradations {
 public:
  SourceOfEvent(Event event, std::unique_ptr<EventSource> source) : event_(event), source_(std::move(source)) {}

  Status check(JavaVM* vm, const Options& options) const override { return source_->check(vm, options); }
  void start(const SourceContext& context) override {
    all_ = &context.degradations;
    source_->start({context.vm, context.structs, context.sampler, context.options, *this, context.vm_is_live});
  }
  void on_vm_ready(JNIEnv* jni) override { source_->on_vm_ready(jni); }
  void send_unfinished(bool all, const std::function<void()>& make_room) override {
    source_->send_unfinished(all, make_room);
  }
  void poll() override { source_->poll(); }
  void stop() override { source_->stop(); }

 private:
  void set_degradation(const std::string& message, uint64_t count) override {
    tie_to_event(message, event_);
    all_->set_degradation(message, count);
  }
  void tie_to_event(const std::string& message, Event event) override { all_->tie_to_event(message, event); }

  Event event_;
  Degradations* all_ = nullptr;
  std::unique_ptr<EventSource> source_;
};

}  // namespace

EventSources make_event_sources(const Options& options) {
  EventSources sources;
  const auto add = [&](Event event, std::unique_ptr<EventSource> source) {
    sources.push_back(std::make_unique<SourceOfEvent>(event, std::move(source)));
  };
  sources.push_back(make_pause_source());
  if (options.sampling.captures_deopts) sources.push_back(make_deopt_source());
  if (options.sampling.alloc_bytes) add(Event::alloc, make_alloc_source());
  if (options.sampling.lock_ns) add(Event::lock, make_lock_source());
  if (options.sampling.nativemem_bytes) add(Event::nativemem, make_nativemem_source());
  if (options.sampling.wall_ns) add(Event::wall, make_wall_source());
  return sources;
}

}  // namespace hotseam::agent
