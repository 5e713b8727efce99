// The collector's pauses. The JVM tells of them on its VM thread, while the application is stopped, so the callbacks
// neither call the JVM nor wait.
#include "agent/gc/pause_source.hpp"

#include <jvmti.h>

#include "agent/gate.hpp"
#include "agent/thread_clock.hpp"

namespace hotseam::agent {
namespace {

// Only a thread of the JVM could turn the events off, and they cost next to nothing. So they stay on between runs.
struct PauseCapture {
  std::atomic<Sampler*> sampler{nullptr};  // from the first run on
  std::atomic<uint64_t> dropped{0};
  // These two belong to whichever thread has stopped the application.
  uint32_t depth = 0;
  uint64_t start_ns = 0;
};
constinit PauseCapture g_pauses;

void JNICALL on_pause_start(jvmtiEnv* /*jvmti*/) {
  if (g_pauses.depth++ == 0) g_pauses.start_ns = monotonic_ns();
}

void JNICALL on_pause_finish(jvmtiEnv* /*jvmti*/) {
  if (g_pauses.depth == 0 || --g_pauses.depth != 0) return;
  const PauseMessage pause{g_pauses.start_ns, monotonic_ns() - g_pauses.start_ns};
  Sampler* sampler = g_pauses.sampler;
  if (sampler == nullptr) return;
  const Gate gate(*sampler);
  if (gate.is_open() && sampler->outbox.send(MessageType::gc_pause, {Outbox::head(pause)}) != Outbox::Outcome::sent) {
    ++g_pauses.dropped;
  }
}

bool subscribe_to_pauses(JavaVM* vm) {
  jvmtiEnv* jvmti = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_0) != JNI_OK) return false;
  constexpr jvmtiCapabilities kCollections{.can_generate_garbage_collection_events = 1};
  jvmtiEventCallbacks callbacks{};
  callbacks.GarbageCollectionStart = on_pause_start;
  callbacks.GarbageCollectionFinish = on_pause_finish;
  // Finish first: a pause may come between the two, and a start with no finish would hide all later ones.
  return jvmti->AddCapabilities(&kCollections) == JVMTI_ERROR_NONE &&
         jvmti->SetEventCallbacks(&callbacks, sizeof callbacks) == JVMTI_ERROR_NONE &&
         jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, nullptr) ==
             JVMTI_ERROR_NONE &&
         jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_START, nullptr) ==
             JVMTI_ERROR_NONE;
}

class PauseSource final : public EventSource {
 public:
  ~PauseSource() override {
    if (degradations_ != nullptr) g_pauses.dropped = 0;
  }

  void start(const SourceContext& context) override {
    degradations_ = &context.degradations;
    if (g_pauses.sampler != nullptr) return;
    if (subscribe_to_pauses(context.vm)) {
      g_pauses.sampler = &context.sampler;
    } else {
      degradations_->set_degradation("GC pauses are missing, because this JVM refuses JVMTI's events for them");
    }
  }

  void poll() override {
    if (degradations_ == nullptr || g_pauses.dropped == 0) return;
    degradations_->set_degradation("a GC pause was dropped because the writer fell behind; use a longer interval",
                                   g_pauses.dropped);
  }

  void stop() override {}

 private:
  Degradations* degradations_ = nullptr;
};

}  // namespace

std::unique_ptr<EventSource> make_pause_source() {
  return std::make_unique<PauseSource>();
}

}  // namespace hotseam::agent
