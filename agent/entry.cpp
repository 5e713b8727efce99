// The library's only exports.
#include <dlfcn.h>
#include <jvmti.h>
#include <unistd.h>

#include "agent/contained.hpp"
#include "agent/crash_hooks.hpp"
#include "agent/jvmti_events.hpp"
#include "base/log.hpp"
#include "base/xlog/xlog.hpp"
#include "hotspot/vm_flags.hpp"
#include "hotspot/vm_layout_reader.hpp"

namespace hotseam::agent {
namespace {

Result<hotspot::VmStructs> structs_of(jvmtiEnv* jvmti) {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(jvmti->functions->GetPhase), &library);
  void* libjvm = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return hotspot::VmStructs::of(libjvm);
}

// Without it, compiled code has debug information at safepoints only, and time moves to the next of those.
void ask_for_precise_debug_information(const hotspot::VmLayout& vm, Recorder& recorder) {
  const std::optional<hotspot::BoolFlag> flag = hotspot::find_bool_flag(vm, "DebugNonSafepoints");
  if (flag && flag->is_default) *flag->value = true;
  if (!flag || !*flag->value) {
    recorder.set_degradation(
        "DebugNonSafepoints is off, so lines and inlined frames of compiled Java code are "
        "approximate; remove -XX:-DebugNonSafepoints");
  }
}

Status load(JavaVM* vm, const char* option_text) {
  const Result<Options> options = parse_agent_options(option_text != nullptr ? option_text : "");
  if (!options) return options.error();
  // As -Xlog:help does.
  if (options->xlog.wants_help) _exit(write_all(STDOUT_FILENO, xlog::help()) ? 0 : 1);
  if (g_sampler != nullptr) {
    log::warning("the agent is named twice, perhaps once in JAVA_TOOL_OPTIONS; only the first one's options count");
    return kOk;
  }
  log::set_quiet(options->quiet);

  jvmtiEnv* jvmti = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_0) != JNI_OK) {
    return Error{"this JVM has no JVMTI; use one that is not built as 'minimal'"};
  }
  const Result<hotspot::VmStructs> structs = structs_of(jvmti);
  if (!structs) return structs.error();
  const Result<hotspot::VmLayout> layout = hotspot::read_vm_layout(*structs);
  if (!layout) return layout.error();
  const Result<Profiler*> profiler = Profiler::start(*options, *layout);
  if (!profiler) return profiler.error();
  ask_for_precise_debug_information(*layout, (*profiler)->recorder());
  install_crash_hooks(**profiler, reinterpret_cast<const void*>(jvmti->functions->GetPhase));
  (*profiler)->start_sources(vm, *new hotspot::VmStructs(*structs));
  return subscribe(jvmti, **profiler);
}

}  // namespace
}  // namespace hotseam::agent

extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  bool loaded = false;
  hotseam::agent::contained([&] {
    const hotseam::Status status = hotseam::agent::load(vm, options);
    if (!status) {
      hotseam::log::error(status.error().message);
      hotseam::xlog::flush();
    }
    loaded = static_cast<bool>(status);
  });
  return loaded ? JNI_OK : JNI_ERR;
}
