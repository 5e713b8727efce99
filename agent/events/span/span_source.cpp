// Spans, from trace= and from the Java API. A run with neither costs nothing here.
#include "agent/events/span/span_source.hpp"

#include "agent/events/span/span_capture.hpp"
#include "agent/events/span/span_helper.hpp"
#include "agent/events/span/span_sampler.hpp"
#include "agent/events/span/tracer.hpp"
#include "agent/record/file_series.hpp"
#include "base/figures.hpp"
#include "base/units.hpp"
#include "hotspot/layout/vm_flags.hpp"

namespace hotseam::agent {
namespace {

class SpanSource;

struct SpanRuns {
  std::mutex mutex;  // held across calls of the JVM
  SpanSource* ready = nullptr;
  bool is_api_linked = false;
  bool has_retransformed = false;
};
constinit SpanRuns g_span_runs;

class SpanSource final : public EventSource {
 public:
  Status check(JavaVM* vm, const Options& options) const override {
    const bool traces = options.sampling.events.has(Event::spans) && !options.sampling.traces.empty();
    return traces ? prepare_tracing(vm) : kOk;
  }

  void start(const SourceContext& context) override { context_.emplace(context); }

  void on_vm_ready(JNIEnv* jni) override {
    if (!context_) return;
    const bool is_asked_for = context_->options.sampling.events.has(Event::spans);
    {
      const std::lock_guard lock(g_span_runs.mutex);
      g_span_runs.ready = this;
      if (is_asked_for || g_span_runs.is_api_linked) activate(jni);
    }
    if (capture_ != nullptr && is_asked_for && !context_->options.sampling.traces.empty()) trace(jni);
  }

  // With the mutex held.
  void activate(JNIEnv* jni) {
    if (capture_ != nullptr) return;
    Degradations& degradations = context_->degradations;
    SpanCapture* capture = SpanCapture::instance();
    if (capture == nullptr) return degradations.report({"no-trace", {"there is no memory for spans; raise ulimit -v"}});
    helper_ = define_span_helper(jni, *context_);
    if (!is_unpark_hooked()) degradations.report({"no-wakers", {"Unsafe.unpark cannot be hooked"}});
    const Result<std::shared_ptr<Rounds>> rounds = start_sampling_spans(*context_, capture->table());
    if (rounds) rounds_ = *rounds;
    if (!rounds) degradations.report({"no-span-samples", {rounds.error().message}});
    counted_ns_ = monotonic_ns();
    capture->start(context_->sampler);
    capture_ = capture;
  }

  void send_unfinished(bool all, const std::function<void()>& make_room) override {
    if (capture_ == nullptr) return;
    if (all && rounds_) rounds_->flush();
    send_counts(all, make_room);
    // A loop may never end.
    if (all && plan_ && is_loop(context_->options)) plan_->report(context_->degradations, true);
  }

  void poll() override {
    SpanCapture* capture = capture_;
    if (capture == nullptr) return;
    capture->relax_choice();
    Degradations& degradations = context_->degradations;
    const auto report = [&](recording::DegradationCode code, const std::string& limit, uint64_t count) {
      if (count != 0) degradations.report({code, {limit}, count});
    };
    const SpanCapture::Misses& misses = capture->misses();
    report("span-not-opened", std::to_string(kMostOpenSpans) + " on its thread, or some on 65,000 threads,",
           misses.not_opened);
    report("too-many-span-names", format_count(SpanNames::kMostFromJava), misses.unnamed);
    report("label-cut", std::to_string(SpanCapture::kLongestValue), misses.labels_cut);
    report("label-dropped",
           format_count(kMostLabelBytes, "byte") + ", and number " + std::to_string(SpanCapture::kMostLabels),
           misses.labels_dropped);
    degradations.report_if_any("span-on-other-thread", misses.on_other_thread);
    degradations.report_if_any("span-dropped", misses.dropped);
    if (plan_) plan_->report(degradations, has_stopped_);
  }

  void stop() override {
    has_stopped_ = true;
    if (!context_) return;
    const Sampler& sampler = context_->sampler;
    {
      // After a crash, a thread may be stuck in the JVM with the mutex. Then this source is never destroyed.
      const std::unique_lock lock = sampler.has_crashed ? std::unique_lock(g_span_runs.mutex, std::try_to_lock)
                                                        : std::unique_lock(g_span_runs.mutex);
      if (lock) g_span_runs.ready = nullptr;
    }
    if (capture_ == nullptr) return;
    capture_.load()->stop();
    if (rounds_) rounds_->stop();
    if (!plan_ || sampler.has_crashed) return;
    plan_->close();
    if (sampler.process_is_ending) return;
    if (const Status restored = stop_tracing(context_->vm, plan_, sampler.signal); !restored) {
      context_->degradations.report({"trace-not-removed", {restored.error().message}});
    }
  }

 private:
  void trace(JNIEnv* jni) {
    Degradations& degradations = context_->degradations;
    if (!helper_) return degradations.report({"no-trace", {helper_.error().message}});
    plan_ = std::make_shared<TracePlan>(context_->options.sampling.traces, capture_.load()->names());
    const Result<bool> has_retransformed = start_tracing(jni, plan_);
    if (!has_retransformed) return degradations.report({"no-trace", {has_retransformed.error().message}});
    const bool knows_dependencies =
        !context_->vm_is_live || hotspot::flag_is_on(context_->sampler.vm, "AlwaysRecordEvolDependencies");
    if (*has_retransformed && !std::exchange(g_span_runs.has_retransformed, true) && !knows_dependencies) {
      degradations.report({"trace-recompiled"});
    }
  }

  // With many names, counts are sent less often, so that they take about 8 KB of the file a second.
  void send_counts(bool all, const std::function<void()>& make_room) {
    constexpr uint64_t kPauseNsPerBucket = 250 * kMicrosecond;
    constexpr uint64_t kLongestPauseNs = 30 * kSecond;
    const uint64_t now_ns = monotonic_ns();
    if (!all && now_ns - counted_ns_ < std::min(sent_buckets_ * kPauseNsPerBucket, kLongestPauseNs)) return;
    const uint64_t middle_ns = (std::exchange(counted_ns_, now_ns) + now_ns) / 2;
    sent_buckets_ = 0;
    SpanCapture& capture = *capture_;
    capture.names().take_counts(
        [&](uint16_t name, uint64_t longest_ns, std::span<const recording::BucketCount> buckets) {
          const SpanCountsMessage head{middle_ns, longest_ns, name};
          const auto send = [&] {
            const Outbox::Part list = Outbox::bytes(buckets.data(), buckets.size_bytes());
            return context_->sampler.outbox.send(MessageType::span_counts, {Outbox::head(head), list}) ==
                   Outbox::Outcome::sent;
          };
          sent_buckets_ += buckets.size();
          if (send()) return;
          make_room();
          if (!send()) ++capture.misses().dropped;
        });
  }

  std::optional<SourceContext> context_;
  std::atomic<SpanCapture*> capture_{nullptr};  // set last, by whichever thread activates the source
  Status helper_ = kOk;
  std::shared_ptr<Rounds> rounds_;
  std::shared_ptr<TracePlan> plan_;
  uint64_t counted_ns_ = 0;
  uint64_t sent_buckets_ = 0;
  bool has_stopped_ = false;
};

}  // namespace

void on_api_linked(JNIEnv* jni) {
  const std::lock_guard lock(g_span_runs.mutex);
  g_span_runs.is_api_linked = true;
  if (g_span_runs.ready != nullptr) g_span_runs.ready->activate(jni);
}

std::unique_ptr<EventSource> make_span_source() {
  return std::make_unique<SpanSource>();
}

}  // namespace hotseam::agent
