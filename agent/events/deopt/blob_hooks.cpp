#include "agent/events/deopt/blob_hooks.hpp"

#include "agent/events/deopt/frame_events.hpp"
#include "base/text.hpp"
#include "log/xlog.hpp"

namespace hotseam::agent {
namespace {

using unwind::Address;
using RuntimeFunction = BlobHook::Function;

// When the original function returns, the compiled frame is still on the stack, and its replacement frames are
// computed.
template <BlobHook BlobHooks::*kHook>
void* on_trap(Address thread, int32_t request, int32_t mode) {
  const BlobHook& hook = g_deopt_capture->blobs.*kHook;
  const TrapUnderWay trap(thread, hook.frame_size);
  void* result = hook.original(thread, request, mode);
  send_frame_event(thread, hook.frame_size, request);
  return result;
}

void* on_frame(Address thread, int32_t mode, int32_t unused) {
  const BlobHook& hook = g_deopt_capture->blobs.frame;
  void* result = hook.original(thread, mode, unused);
  send_frame_event(thread, hook.frame_size, std::nullopt);
  return result;
}

Status prepare(BlobHook& hook, const hotspot::RuntimeCall& call, Address frame_size, RuntimeFunction* replacement) {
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
  BlobHooks& blobs = g_deopt_capture->blobs;
  const unwind::ProcessMemory memory = capture.sampler.memory();
  const DeoptView view(memory, capture.sampler.vm, capture.layout);
  const Address frame_size = view.frame_size_of(view.code().blob_at(code.start));
  const std::vector<hotspot::RuntimeCall> calls = hotspot::calls_into(memory, code, capture.libjvm.whole);
  const bool has_jvmci = !is_trap_blob && calls.size() == 3;
  if (frame_size == 0 || (calls.size() != 2 && !has_jvmci)) {
    return Error{"it has " + std::to_string(calls.size()) +
                 " calls into the JVM and not 2; another tool may have hooked it"};
  }
  if (is_trap_blob) return prepare(blobs.trap, calls[0], frame_size, on_trap<&BlobHooks::trap>);
  if (has_jvmci && !blobs.jvmci_trap.patch) {
    if (Status prepared = prepare(blobs.jvmci_trap, calls[0], frame_size, on_trap<&BlobHooks::jvmci_trap>); !prepared)
      return prepared;
  }
  return prepare(blobs.frame, calls[calls.size() - 2], frame_size, on_frame);
}

void apply(BlobHook& hook) {
  if (!hook.patch || std::exchange(hook.is_applied, true)) return;
  hook.patch->apply();
  HOTSEAM_XLOG(debug, "deoptimization", "hooked " + std::string(hook.name) + " at 0x" + hex(hook.patch->address()));
}

}  // namespace

Status hook_blob(std::string_view name, unwind::AddressRange code) {
  const bool is_trap_blob = name == DeoptView::kTrapBlob;
  if (!is_trap_blob && name != DeoptView::kDeoptBlob) return kOk;
  BlobHooks& blobs = g_deopt_capture->blobs;
  BlobHook& hook = is_trap_blob ? blobs.trap : blobs.frame;
  if (!hook.patch) {
    if (Status prepared = prepare_blob(is_trap_blob, code); !prepared) return prepared;
  }
  apply(hook);
  if (!is_trap_blob) apply(blobs.jvmci_trap);
  return kOk;
}

void unhook_blobs() {
  BlobHooks& blobs = g_deopt_capture->blobs;
  for (BlobHook* hook : {&blobs.trap, &blobs.jvmci_trap, &blobs.frame}) {
    if (std::exchange(hook->is_applied, false)) hook->patch->restore();
  }
}

}  // namespace hotseam::agent
