// The library's only exports.
#include <jvmti.h>
#include <unistd.h>

#include "agent/contained.hpp"
#include "agent/lifecycle.hpp"
#include "agent/other_copy.hpp"
#include "agent/reply_channel.hpp"
#include "base/log.hpp"

namespace hotseam::agent {
namespace {

template <class Command>
jint report(Command command) {
  bool succeeded = false;
  contained([&] {
    const Status status = command();
    if (!status) log::error(status.error().message);
    succeeded = static_cast<bool>(status);
  });
  return succeeded ? JNI_OK : JNI_ERR;
}

Status answer(JavaVM* vm, std::string_view option_text) {
  if (option_text.starts_with(kRequestOption)) {
    return serve_request(vm, std::string(option_text.substr(kRequestOption.size())));
  }
  const Result<std::string> text = execute(vm, option_text);
  if (!text) return text.error();
  if (!text->empty()) write_all(STDERR_FILENO, "hotseam: " + *text + "\n");
  return kOk;
}

}  // namespace

extern "C" JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  return report([&] { return launch(vm, options != nullptr ? options : ""); });
}

extern "C" JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM* vm, char* options, void* /*reserved*/) {
  return report([&] { return answer(vm, options != nullptr ? options : ""); });
}

extern "C" JNIEXPORT const void* Agent_HotseamClaim() {
  return own_claim();
}

}  // namespace hotseam::agent
