#include "agent/events/deopt/blob_hooks.hpp"

#include "agent/events/deopt/frame_events.hpp"
#include "base/text.hpp"
#include "hotspot/arch.hpp"
#include "log/xlog.hpp"

namespace hotseam::agent {
namespace {

using unwind::Address;
// uncommon_trap or fetch_unroll_info, which takes fewer of these.
using RuntimeFunction = void*(Address thread, int32_t request, int32_t mode);

struct Hook {
  std::string_view name;
  RuntimeFunction* original = nullptr;
  Address frame_size = 0;
  std::optional<hotspot::CallPatch> patch;
  bool is_applied = false;
};

Hook g_trap{"uncommon_trap"};
Hook g_jvmci_trap{"JVMCI's uncommon_trap"};
Hook g_frame{"fetch_unroll_info"};

// When the JVM returns, the compiled frame is still on the stack, and what will replace it is worked out.
template <Hook& kHook>
void* on_trap(Address thread, int32_t request, int32_t mode) {
  const TrapUnderWay trap(thread, kHook.frame_size);
  void* result = kHook.original(thread, request, mode);
  send_frame_event(thread, kHook.frame_size, request);
  return result;
}

void* on_frame(Address thread, int32_t mode, int32_t unused) {
  void* result = g_frame.original(thread, mode, unused);
  send_frame_event(thread, g_frame.frame_size, std::nullopt);
  return result;
}

Status prepare(Hook& hook, const hotspot::RuntimeCall& call, Address frame_size, RuntimeFunction* replacement) {
  Result<hotspot::CallPatch> patch = hotspot::CallPatch::prepare(call, reinterpret_cast<void*>(replacement));
  if (!patch) return patch.error();
  hook.original = reinterpret_cast<RuntimeFunction*>(call.target);
  hook.frame_size = frame_size;
  hook.patch = *patch;
  return kOk;
}

// Each blob's last call is to unpack_frames.
Status prepare_blob(bool is_trap_blob, unwind::AddressRange code) {
  const DeoptCapture& capture = *g_deopt_capture;
  const unwind::ProcessMemory memory = capture.sampler.memory();
  const DeoptView view(memory, capture.sampler.vm, capture.layout);
  const Address frame_size = view.frame_size_of(view.code().blob_at(code.start));
  const std::vector<hotspot::RuntimeCall> calls = hotspot::calls_into(memory, code, capture.libjvm.whole);
  const bool has_jvmci = !is_trap_blob && calls.size() == 3;
  if (frame_size == 0 || (calls.size() != 2 && !has_jvmci)) {
    return Error{"it has " + std::to_string(calls.size()) +
                 " calls into the JVM and not 2; another tool may have hooked it"};
  }
  if (is_trap_blob) return prepare(g_trap, calls[0], frame_size, on_trap<g_trap>);
  if (has_jvmci && !g_jvmci_trap.patch) {
    if (Status prepared = prepare(g_jvmci_trap, calls[0], frame_size, on_trap<g_jvmci_trap>); !prepared)
      return prepared;
  }
  return prepare(g_frame, calls[calls.size() - 2], frame_size, on_frame);
}

void apply(Hook& hook) {
  if (!hook.patch || std::exchange(hook.is_applied, true)) return;
  hook.patch->apply();
  HOTSEAM_XLOG(debug, "deoptimization", "hooked " + std::string(hook.name) + " at 0x" + hex(hook.patch->address()));
}

}  // namespace

Status hook_blob(std::string_view name, unwind::AddressRange code) {
  const bool is_trap_blob = name == DeoptView::kTrapBlob;
  if (!is_trap_blob && name != DeoptView::kDeoptBlob) return kOk;
  Hook& hook = is_trap_blob ? g_trap : g_frame;
  if (!hook.patch) {
    if (Status prepared = prepare_blob(is_trap_blob, code); !prepared) return prepared;
  }
  apply(hook);
  if (!is_trap_blob) apply(g_jvmci_trap);
  return kOk;
}

void unhook_blobs() {
  for (Hook* hook : {&g_trap, &g_jvmci_trap, &g_frame}) {
    if (std::exchange(hook->is_applied, false)) hook->patch->restore();
  }
}

}  // namespace hotseam::agent
