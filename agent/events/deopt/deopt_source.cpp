// Places the hooks on deoptimization for the length of a run.
#include <mutex>

#include "agent/events/deopt/blob_hooks.hpp"
#include "agent/events/deopt/invalidation_hooks.hpp"
#include "agent/events/deopt/invalidations.hpp"
#include "agent/events/event_source.hpp"
#include "agent/events/vm_thread.hpp"
#include "agent/support/run_catching.hpp"
#include "agent/support/shared_jvmti.hpp"
#include "hotspot/layout/vm_flags.hpp"
#include "log/tags.hpp"

namespace hotseam::agent {
namespace {

constexpr std::array kEvents{JVMTI_EVENT_CLASS_LOAD, JVMTI_EVENT_CLASS_PREPARE};

bool set_events(jvmtiEventMode mode) {
  return std::all_of(kEvents.begin(), kEvents.end(), [&](jvmtiEvent event) {
    return g_deopt_capture->jvmti->SetEventNotificationMode(mode, event, nullptr) == JVMTI_ERROR_NONE;
  });
}

void JNICALL on_blob(jvmtiEnv* /*jvmti*/, const char* name, const void* start, jint size) {
  if (name != DeoptView::kTrapBlob && name != DeoptView::kDeoptBlob) return;
  run_catching([&] {
    const std::lock_guard lock(g_deopt_capture->hooks_mutex);
    if (g_deopt_capture->degradations == nullptr) return;
    const auto code = reinterpret_cast<unwind::Address>(start);
    if (const Status hooked = hook_blob(name, {code, code + size}); !hooked) {
      g_deopt_capture->degradations->report(
          {"no-blob-hook",
           {name == DeoptView::kTrapBlob ? "traps" : "deoptimized frames", std::string(name), hooked.error().message}});
    }
  });
}

void JNICALL on_class(jvmtiEnv* jvmti, JNIEnv* /*jni*/, jthread /*thread*/, jclass added) {
  if (g_deopt_capture->is_on) return on_class_added(jvmti, added);
  // The run was ended by a thread that could not call JVMTI. Another may have begun since.
  set_events(JVMTI_DISABLE);
  if (g_deopt_capture->is_on) set_events(JVMTI_ENABLE);
}

Status prepare_once(const SourceContext& context) {
  if (g_deopt_capture != nullptr) return kOk;
  Result<hotspot::DeoptLayout> layout = hotspot::read_deopt_layout(context.structs);
  if (!layout) return layout.error();
  jvmtiEnv* jvmti = g_shared_jvmti.environment;
  g_deopt_capture = new DeoptCapture{context.sampler,
                                     jvmti,
                                     std::move(*layout),
                                     hotspot::RebuiltFrames::create(context.structs, context.sampler.vm),
                                     hotspot::JdkClasses::of(context.structs, context.sampler.vm),
                                     extent_of(reinterpret_cast<const void*>(jvmti->functions->GetPhase))};
  g_shared_jvmti.on_generated_code = on_blob;
  g_shared_jvmti.on_class = on_class;
  return kOk;
}

class DeoptSource final : public EventSource {
 public:
  void start(const SourceContext& context) override {
    degradations_ = &context.degradations;
    if (const Status prepared = prepare_once(context); !prepared) {
      return degradations_->report({"deopt-capture-failed", {prepared.error().message}});
    }
    capture_ = g_deopt_capture;
    capture_->watch.clear();
    ++capture_->run;
    capture_->dropped = capture_->unreadable = capture_->without_values = capture_->unwatched = 0;
    capture_->is_on = true;
    std::unique_lock lock(capture_->hooks_mutex);
    capture_->degradations = degradations_;
    lock.unlock();
    if (!capture_->values && xlog::enabled(xlog::Level::trace, "deoptimization")) {
      degradations_->report({"no-frame-values", {capture_->values.error().message}});
    }
    if (context.vm_is_live && capture_->jvmti->GenerateEvents(JVMTI_EVENT_DYNAMIC_CODE_GENERATED) != JVMTI_ERROR_NONE) {
      degradations_->report({"no-stub-list"});
    }
  }

  void on_vm_ready(JNIEnv* jni) override {
    if (capture_ == nullptr) return;
    const CallSiteMethods call_sites = find_call_site_methods(jni);
    const unwind::Address vm_thread = find_vm_thread(capture_->sampler);
    const bool has_class_events = set_events(JVMTI_ENABLE);
    const std::lock_guard lock(capture_->hooks_mutex);
    if (capture_->degradations == nullptr) return;
    for (const std::string& failure : hook_invalidations(
             capture_->jvmti, call_sites,
             vm_thread != 0 ? hotspot::tid_of(capture_->sampler.memory(), capture_->sampler.vm, vm_thread) : 0))
      degradations_->report({"no-invalidation-hook", {failure}});
    if (!has_class_events) degradations_->report({"no-class-events"});
  }

  void poll() override {
    if (capture_ == nullptr) return;
    report_unexplained_invalidations(/*is_last=*/false);
    degradations_->report_if_any("deopt-dropped", capture_->dropped);
    degradations_->report_if_any("deopt-frame-unreadable", capture_->unreadable);
    degradations_->report_if_any("frame-values-refused", capture_->without_values);
    degradations_->report_if_any("osr-unwatched", capture_->unwatched);
  }

  void stop() override {
    if (capture_ == nullptr) return;
    report_unexplained_invalidations(/*is_last=*/true);
    const std::lock_guard lock(capture_->hooks_mutex);
    capture_->degradations = nullptr;
    capture_->is_on = false;
    unhook_blobs();
    unhook_invalidations();
  }

 private:
  DeoptCapture* capture_ = nullptr;  // null if it cannot work
  Degradations* degradations_ = nullptr;
};

}  // namespace

std::unique_ptr<EventSource> make_deopt_source() {
  return std::make_unique<DeoptSource>();
}

}  // namespace hotseam::agent
