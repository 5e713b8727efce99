// The library's only exports.
#include <jvmti.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "agent/run/java_api.hpp"
#include "agent/run/lifecycle.hpp"
#include "agent/run/other_copy.hpp"
#include "agent/run/reply_channel.hpp"
#include "agent/support/run_catching.hpp"
#include "log/log.hpp"

namespace hotseam::agent {
namespace {

// `if_cut_short` is the result when memory runs out.
template <class Command>
jint report(Command command, jint if_cut_short) {
  jint result = if_cut_short;
  run_catching([&] {
    const Status status = command();
    result = status ? JNI_OK : JNI_ERR;
    if (!status) log::error(status.error().message);
  });
  return result;
}

void remember_streams_once(bool application_has_run) {
  static std::atomic<bool> is_done;
  if (!is_done.exchange(true)) remember_standard_streams(application_has_run);
}

// At launch the JVM does not yet ignore SIGPIPE and SIGXFSZ, so a broken pipe or a limit on file size would kill it.
class WriteSignalsIgnored {
 public:
  WriteSignalsIgnored() {
    sigemptyset(&signals_);
    for (const int signal : {SIGPIPE, SIGXFSZ}) sigaddset(&signals_, signal);
    pthread_sigmask(SIG_BLOCK, &signals_, &previous_);
  }
  WriteSignalsIgnored(const WriteSignalsIgnored&) = delete;
  WriteSignalsIgnored& operator=(const WriteSignalsIgnored&) = delete;
  ~WriteSignalsIgnored() {
    const timespec no_wait{};
    while (sigtimedwait(&signals_, nullptr, &no_wait) > 0 || errno == EINTR) continue;
    for (const int signal : {SIGPIPE, SIGXFSZ}) {
      if (sigismember(&previous_, signal) != 0) sigdelset(&signals_, signal);
    }
    pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
  }

 private:
  sigset_t signals_{};
  sigset_t previous_{};
};

// An error here keeps the JVM from starting, which only a mistaken option may do.
Status launch_or_warn(JavaVM* vm, std::string_view option_text) {
  Status launched = launch(vm, option_text);
  if (launched || launched.error().kind == Error::Kind::mistaken_option) return launched;
  log::warning(launched.error().message + ". The JVM runs without profiling");
  return kOk;
}

Status answer(JavaVM* vm, std::string_view option_text) {
  if (option_text.starts_with(kRequestOption)) {
    return serve_request(vm, std::string(option_text.substr(kRequestOption.size())));
  }
  const Result<std::string> text = execute(vm, option_text);
  if (!text) return text.error();
  if (!text->empty()) write_to_stream(STDERR_FILENO, "hotseam: " + *text + "\n");
  return kOk;
}

}  // namespace

extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  remember_streams_once(false);
  const WriteSignalsIgnored ignored;
  return report([&] { return launch_or_warn(vm, options != nullptr ? options : ""); }, JNI_OK);
}

extern "C" JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM* vm, char* options, void* /*reserved*/) {
  remember_streams_once(true);
  return report([&] { return answer(vm, options != nullptr ? options : ""); }, JNI_ERR);
}

// The JVM looks for a native method in its agents too, so the Java API finds this one with no library of its own.
extern "C" JNIEXPORT jboolean JNICALL Java_hotseam_api_Agent_link(JNIEnv* jni, jclass agent) {
  remember_streams_once(true);
  bool is_linked = false;
  run_catching([&] { is_linked = link_api(jni, agent); });
  return is_linked ? JNI_TRUE : JNI_FALSE;
}

extern "C" JNIEXPORT const void* Agent_HotseamClaim() {
  return own_claim();
}

}  // namespace hotseam::agent
