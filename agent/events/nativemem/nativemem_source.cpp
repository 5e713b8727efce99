// Hooks malloc and its family for the length of a run.
#include "agent/events/event_source.hpp"
#include "agent/events/nativemem/malloc_hooks.hpp"

namespace hotseam::agent {
namespace {

class NativememSource final : public EventSource {
 public:
  ~NativememSource() override {
    if (capture_ != nullptr) capture_->tracker.wipe();
  }

  void start(const SourceContext& context) override {
    degradations_ = &context.degradations;
    sampler_ = &context.sampler;
    const Result<MallocCapture*> hooked = hook_allocator(context.sampler);
    if (!hooked) return degradations_->report({"no-nativemem", {hooked.error().message}});
    capture_ = *hooked;
    // Only now is every free seen.
    const SamplingOptions& options = context.options.sampling;
    capture_->tracker.start(options.events.interval(Event::nativemem),
                            options.events.tracks_live || options.tracks_frees);
  }

  void poll() override {
    if (capture_ == nullptr) return;
    if (!std::exchange(has_caught_up_, true)) capture_->interposer.catch_up();
    capture_->tracker.poll();
    const MallocTracker::Counts& counts = capture_->tracker.counts();
    degradations_->report_if_any("nativemem-dropped", counts.dropped);
    degradations_->report_if_any("nativemem-untracked", counts.untracked);
    degradations_->report_if_any("unseen-free", counts.unseen_frees);
    degradations_->report_if_any("free-dropped", has_stopped_ ? counts.postponed_frees.load() : 0);
    const Interposer::Misses& misses = capture_->interposer.misses();
    degradations_->report_if_any("import-unwritable", misses.unwritable);
    degradations_->report_if_any("other-malloc", misses.foreign);
  }

  void stop() override {
    has_stopped_ = has_caught_up_ = true;
    if (capture_ == nullptr) return;
    capture_->tracker.stop();
    // A thread that has crashed may hold the lock on the list of libraries.
    if (sampler_->running) capture_->interposer.remove();
  }

 private:
  MallocCapture* capture_ = nullptr;  // null if it cannot work
  Sampler* sampler_ = nullptr;
  Degradations* degradations_ = nullptr;
  bool has_caught_up_ = false;
  bool has_stopped_ = false;
};

}  // namespace

std::unique_ptr<EventSource> make_nativemem_source() {
  return std::make_unique<NativememSource>();
}

}  // namespace hotseam::agent
