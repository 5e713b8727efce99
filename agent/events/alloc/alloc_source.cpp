// Allocations, from the JVM's own sampler. It works in the slow path of allocation, and changes no compiled code.
#include "agent/events/alloc/live_objects.hpp"
#include "agent/events/alloc/sampler_steering.hpp"
#include "agent/events/event_source.hpp"
#include "agent/events/object_sample.hpp"
#include "agent/signal/gate.hpp"
#include "agent/signal/writer_wait.hpp"
#include "agent/support/run_catching.hpp"
#include "unwind/own_frame.hpp"

namespace hotseam::agent {
namespace {

// There is one, and it is never freed: the JVM may call back at any time.
struct AllocCapture {
  jvmtiEnv* jvmti;
  unwind::AddressRange libjvm;
  Sampler* sampler = nullptr;
  jclass object_class = nullptr;
  std::optional<SamplerSteering> steering{};
  LiveObjects live{};
  WriterWait writer{};

  std::mutex switch_mutex{};  // held across JVMTI, to turn the event on or off
  std::atomic<bool> is_on{false};
  std::atomic<bool> tracks_live{false};
  std::atomic<uint64_t> dropped{0};
  std::atomic<uint64_t> untracked{0};
};
AllocCapture* g_alloc;

constexpr jvmtiCapabilities kSampling{.can_generate_sampled_object_alloc_events = 1};
constexpr jint kJvmDefaultInterval = 512 * 1024;
// Each weak reference slows collections. At the default interval or more, the heap's size is limit enough.
constexpr size_t kMostFollowed = 1 << 17;

void delete_unused(JNIEnv* jni, size_t most) {
  for (jweak unused = nullptr; most-- != 0 && (unused = g_alloc->live.take_unused()) != nullptr;) {
    jni->DeleteWeakGlobalRef(unused);
  }
}

// Releases the capability, which only one agent at a time can have. The first callback after a run does this, since the
// run ends on a thread that cannot call the JVM.
void switch_off(JNIEnv* jni) {
  const std::unique_lock lock(g_alloc->switch_mutex, std::try_to_lock);
  if (!lock || g_alloc->is_on) return;
  g_alloc->jvmti->SetHeapSamplingInterval(kJvmDefaultInterval);
  if (g_alloc->tracks_live) return;
  g_alloc->jvmti->SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, nullptr);
  g_alloc->jvmti->RelinquishCapabilities(&kSampling);
  delete_unused(jni, SIZE_MAX);
}

// Either may be null, when memory has run out.
LiveObjects::References refer_weakly(JNIEnv* jni, jobject object) {
  // More than the two that a sample adds, so that unused references do not pile up.
  constexpr size_t kDeletedEachTime = 4;
  if (jni->ExceptionCheck() == JNI_TRUE) return {};
  delete_unused(jni, kDeletedEachTime);
  LiveObjects::References references{jni->NewWeakGlobalRef(object)};
  if (jobject marker = references.object != nullptr ? jni->AllocObject(g_alloc->object_class) : nullptr) {
    references.marker = jni->NewWeakGlobalRef(marker);
    jni->DeleteLocalRef(marker);
  }
  jni->ExceptionClear();
  return references;
}

// Call it inside an open Gate.
template <class Send>
bool send_or_drop(Send send) {
  const bool is_sent = g_alloc->writer.retry(send, [] { return g_alloc->is_on && g_alloc->sampler->running; });
  if (!is_sent && g_alloc->is_on) ++g_alloc->dropped;
  return is_sent;
}

// The JVM does not call back for the stack of a virtual thread that yields, nor for the Class of a new array type.
void record_unreported(uint64_t bytes) {
  const Gate gate(*g_alloc->sampler);
  if (!gate.is_open() || !g_alloc->is_on) return;
  const ObjectSample sample{Event::alloc, {bytes}, "[not reported by the JVM]"};
  send_or_drop([&] { return send_sample_without_stack(*g_alloc->sampler, sample); });
}

// True if the table has taken the references.
bool record(const unwind::Frame& caller, uint64_t size, uint64_t bytes, std::string_view label,
            LiveObjects::References references) {
  AllocCapture& capture = *g_alloc;
  const Gate gate(*capture.sampler);
  if (!gate.is_open() || !capture.is_on) return false;
  const uint64_t key = capture.tracks_live && references.marker != nullptr ? capture.live.new_key() : 0;
  if (capture.tracks_live && key == 0) ++capture.untracked;
  const ObjectSample sample{Event::alloc, {bytes, key}, label};
  if (!send_or_drop([&] { return send_object_sample(*capture.sampler, capture.libjvm, caller, sample); })) return false;
  if (key != 0) capture.live.add(capture.sampler->memory(), key, size, references);
  return key != 0;
}

void sample_object(JNIEnv* jni, const unwind::Frame& caller, jobject object, jclass type, uint64_t size,
                   uint64_t bytes) {
  const std::string label = label_of_class(g_alloc->jvmti, type);
  const LiveObjects::References references =
      g_alloc->tracks_live ? refer_weakly(jni, object) : LiveObjects::References{};
  if (record(caller, size, bytes, label, references)) return;
  for (jweak unused : {references.object, references.marker}) {
    if (unused != nullptr) jni->DeleteWeakGlobalRef(unused);
  }
}

void JNICALL on_allocation(jvmtiEnv* /*jvmti*/, JNIEnv* jni, jthread /*thread*/, jobject object, jclass type,
                           jlong size) {
  const unwind::Frame caller = unwind::own_frame().caller();
  if (!g_alloc->is_on) {
    run_catching([&] { switch_off(jni); });
    return;
  }
  const SamplerSteering::Samples samples = g_alloc->steering->count(jni, size);
  run_catching([&] {
    if (samples.unreported != 0) record_unreported(samples.unreported);
    if (samples.of_object != 0) sample_object(jni, caller, object, type, size, samples.of_object);
  });
  g_alloc->steering->ask_for_next(jni);
}

Status prepare_steering(const SourceContext& context) {
  if (g_alloc->steering) return kOk;
  const hotspot::ThreadLayout* threads = context.sampler.threads;
  if (threads == nullptr) return Error{"cannot find where this JVM keeps its threads"};
  jint version = 0;
  g_alloc->jvmti->GetVersionNumber(&version);
  const Result<hotspot::HeapSamplerLayout> layout = hotspot::read_heap_sampler_layout(
      context.structs, context.sampler.vm, (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR);
  if (!layout) return layout.error();
  g_alloc->steering.emplace(*layout, threads->jni_env);
  return kOk;
}

Status prepare_once(JavaVM* vm) {
  if (g_alloc != nullptr) return kOk;
  jvmtiEnv* jvmti = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_11) != JNI_OK) {
    return Error{"alloc needs JDK 11 or later, as this JVM cannot sample allocations; leave alloc out"};
  }
  jvmtiEventCallbacks callbacks{};
  callbacks.SampledObjectAlloc = on_allocation;
  if (jvmti->SetEventCallbacks(&callbacks, sizeof callbacks) != JVMTI_ERROR_NONE) {
    return Error{"this JVM refuses JVMTI events for alloc; leave alloc out"};
  }
  g_alloc = new AllocCapture{jvmti, libjvm_of(vm)};
  return kOk;
}

class AllocSource final : public EventSource {
 public:
  ~AllocSource() override {
    if (context_ == std::nullopt) return;
    run_catching([] { g_alloc->live.end_run(); });
    g_alloc->tracks_live = false;
  }

  Status check(JavaVM* vm, const Options& /*options*/) const override {
    if (Status prepared = prepare_once(vm); !prepared) return prepared;
    jvmtiCapabilities potential{};
    g_alloc->jvmti->GetPotentialCapabilities(&potential);
    if (potential.can_generate_sampled_object_alloc_events != 0) return kOk;
    return Error{"another agent samples this JVM's allocations, and only one can; stop that one, or leave alloc out"};
  }

  void start(const SourceContext& context) override { context_.emplace(context); }

  void on_vm_ready(JNIEnv* jni) override {
    if (!context_) return;
    AllocCapture& capture = *g_alloc;
    const SamplingOptions& sampling = context_->options.sampling;
    const std::lock_guard lock(capture.switch_mutex);
    if (capture.object_class == nullptr) {
      jclass found = jni->FindClass("java/lang/Object");
      capture.object_class = static_cast<jclass>(jni->NewGlobalRef(found));
      jni->DeleteLocalRef(found);
    }
    if (const Status prepared = prepare_steering(*context_); !prepared)
      return context_->degradations.report({"no-alloc", {prepared.error().message}});
    if (capture.steering->layout().is_bypassed) context_->degradations.report({"tlab-off"});
    capture.sampler = &context_->sampler;
    const uint64_t interval = sampling.events.interval(Event::alloc);
    capture.live.begin_run(hotspot::read_humongous(capture.sampler->memory(), context_->structs, capture.sampler->vm),
                           interval >= kJvmDefaultInterval ? SIZE_MAX : kMostFollowed);
    delete_unused(jni, SIZE_MAX);
    capture.steering->begin_run(interval);
    capture.writer.note_progress();
    capture.tracks_live = sampling.events.tracks_live;
    capture.dropped = capture.untracked = 0;
    capture.is_on = is_ready_ = true;
    if (capture.jvmti->AddCapabilities(&kSampling) != JVMTI_ERROR_NONE ||
        capture.jvmti->SetHeapSamplingInterval(0) != JVMTI_ERROR_NONE ||
        capture.jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, nullptr) !=
            JVMTI_ERROR_NONE) {
      return context_->degradations.report({"alloc-sampler-taken"});
    }
    capture.steering->restart_threads(capture.jvmti, jni);
  }

  void poll() override {
    if (!context_ || !is_ready_) return;
    g_alloc->writer.note_progress();
    Degradations& degradations = context_->degradations;
    degradations.report_if_any("alloc-dropped", g_alloc->dropped);
    degradations.report_if_any("live-table-full", g_alloc->untracked);
    if (g_alloc->tracks_live) g_alloc->live.review(context_->sampler.memory(), context_->sampler.outbox);
  }

  void stop() override { g_alloc->is_on = false; }

 private:
  std::optional<SourceContext> context_;
  bool is_ready_ = false;
};

}  // namespace

std::unique_ptr<EventSource> make_alloc_source() {
  return std::make_unique<AllocSource>();
}

}  // namespace hotseam::agent
