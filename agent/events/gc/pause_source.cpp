// Records the pauses in which the JVM stops the application. The callbacks run on the VM thread, and neither call the
// JVM nor wait.
#include <jvmti.h>

#include "agent/events/event_source.hpp"
#include "agent/events/gc/delay_sampler.hpp"
#include "agent/events/gc/pause_tracker.hpp"
#include "agent/events/gc/vm_thread_clock.hpp"
#include "agent/signal/gate.hpp"
#include "agent/signal/thread_clock.hpp"
#include "agent/support/shared_jvmti.hpp"
#include "base/units.hpp"

namespace hotseam::agent {
namespace {

// Only a thread of the JVM could turn the events off, and they cost next to nothing. So they stay on between runs.
struct PauseCapture {
  std::atomic<Sampler*> sampler{nullptr};  // from the first run on
  std::atomic<uint64_t> dropped{0};
  bool has_events = false;
  hotspot::SafepointMarks places;
  std::atomic<bool> sees_safepoints{false};  // else a pause is a collection alone
  uint32_t depth = 0;                        // of collections
  PauseTracker tracker;
  SafepointSignal signal;
  uint64_t signalled_mark = 0;

  hotspot::SafepointMarks marks() const {
    const auto value = [](uint64_t place) {
      return place != 0 ? std::atomic_ref(*reinterpret_cast<uint64_t*>(place)).load() : 0;
    };
    return {value(places.begun), value(places.reached), value(places.ended)};
  }

  void send(const std::optional<PauseMessage>& pause) {
    if (!pause) return;
    const Gate gate(*sampler);
    if (!gate.is_open()) return;
    if (sampler.load()->outbox.send(MessageType::gc_pause, {Outbox::head(*pause)}) != Outbox::Outcome::sent) ++dropped;
  }
};
constinit PauseCapture g_pauses;

void on_vm_thread_clock(uint64_t now_ns) {
  const hotspot::SafepointMarks marks = g_pauses.marks();
  g_pauses.send(g_pauses.tracker.on_clock_reading(marks, now_ns));
  if (g_pauses.tracker.is_reaching() && std::exchange(g_pauses.signalled_mark, marks.begun) != marks.begun) {
    g_pauses.signal.on_begin(now_ns, marks.reached);
  }
}

void JNICALL on_collection_start(jvmtiEnv* /*jvmti*/) {
  if (g_pauses.depth++ != 0) return;
  const uint64_t now_ns = monotonic_ns();
  // The safepoint's begin must be noticed first.
  g_pauses.sees_safepoints ? on_vm_thread_clock(now_ns) : g_pauses.tracker.begin(now_ns);
  g_pauses.tracker.on_collection(now_ns);
}

void JNICALL on_collection_finish(jvmtiEnv* /*jvmti*/) {
  if (g_pauses.depth == 0 || --g_pauses.depth != 0 || g_pauses.sees_safepoints) return;
  g_pauses.send(g_pauses.tracker.end(monotonic_ns()));
}

bool subscribe_to_collections() {
  jvmtiEnv* jvmti = g_shared_jvmti.environment;
  constexpr jvmtiCapabilities kCollections{.can_generate_garbage_collection_events = 1};
  g_shared_jvmti.on_collection_start = on_collection_start;
  g_shared_jvmti.on_collection_finish = on_collection_finish;
  // Finish first: a pause may come between the two, and a start with no finish would hide all later ones.
  return jvmti->AddCapabilities(&kCollections) == JVMTI_ERROR_NONE &&
         jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, nullptr) ==
             JVMTI_ERROR_NONE &&
         jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_START, nullptr) ==
             JVMTI_ERROR_NONE;
}

Status watch_safepoints(const SourceContext& context) {
  if (g_pauses.places.begun == 0) {
    const auto places = hotspot::find_safepoint_marks(context.sampler.memory(), context.structs,
                                                      reinterpret_cast<const void*>(context.vm->functions->GetEnv));
    if (!places) return Error{"it has neither performance data nor symbols; remove -XX:-UsePerfData"};
    g_pauses.places = *places;
  }
  g_pauses.tracker.reset(g_pauses.marks(), g_pauses.places.reached != 0, monotonic_ns());
  Status listening = listen_to_vm_thread_clock(context, on_vm_thread_clock);
  g_pauses.sees_safepoints = static_cast<bool>(listening);
  if (!listening) g_pauses.tracker.reset({}, false, 0);
  return listening;
}

class PauseSource final : public EventSource {
 public:
  ~PauseSource() override {
    if (context_) g_pauses.dropped = 0;
  }

  void start(const SourceContext& context) override {
    context_.emplace(context);
    g_pauses.sampler = &context.sampler;
    if (!g_pauses.has_events) g_pauses.has_events = subscribe_to_collections();
    if (!g_pauses.has_events) context.degradations.report({"no-gc-events"});
  }

  void on_vm_ready(JNIEnv* /*jni*/) override {
    if (!context_) return;
    if (const Status watching = watch_safepoints(*context_); !watching) {
      context_->degradations.report({"no-safepoints", {watching.error().message}});
    } else if (g_pauses.places.reached == 0) {
      context_->degradations.report({"no-time-to-safepoint"});
    }
    is_ready_ = true;
    const RecordedEvents& events = context_->options.sampling.events;
    if (events.has(Event::safepoint) || events.has(Event::spans)) sample_delays();
  }

  // So that a JVM that is killed while it cannot reach a safepoint shows that.
  void send_unfinished(bool all, const std::function<void()>& /*make_room*/) override {
    constexpr uint64_t kLongPauseNs = 100 * kMillisecond;
    if (!context_ || !g_pauses.sees_safepoints) return;
    const uint64_t now_ns = monotonic_ns();
    g_pauses.send(g_pauses.tracker.take_so_far(g_pauses.marks(), now_ns, all ? 0 : kLongPauseNs));
  }

  void poll() override {
    if (!context_) return;
    context_->degradations.report_if_any("pause-dropped", g_pauses.dropped);
    // Slow spans need it for their explanation.
    if (context_->sampler.spans != nullptr) sample_delays();
  }

  void stop() override {
    stop_listening_to_vm_thread_clock();
    g_pauses.sees_safepoints = false;
    is_ready_ = false;
    if (delays_) delays_->stop();
  }

 private:
  void sample_delays() {
    if (!std::exchange(is_ready_, false)) return;
    Result<std::shared_ptr<DelaySampler>> started = Error{"this JVM's safepoints cannot be followed"};
    if (g_pauses.sees_safepoints && g_pauses.places.reached != 0) {
      started = DelaySampler::start(*context_, g_pauses.signal, g_pauses.places.reached);
    }
    if (!started) return context_->degradations.report({"no-safepoint-delays", {started.error().message}});
    delays_ = *started;
  }

  bool is_ready_ = false;  // to start `delays_`
  std::shared_ptr<DelaySampler> delays_;
  std::optional<SourceContext> context_;
};

}  // namespace

std::unique_ptr<EventSource> make_pause_source() {
  return std::make_unique<PauseSource>();
}

}  // namespace hotseam::agent
