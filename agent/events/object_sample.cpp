#include "agent/events/object_sample.hpp"

#include <unistd.h>

#include "agent/patch/module_extent.hpp"
#include "agent/signal/stack_sender.hpp"
#include "agent/support/jvmti_helpers.hpp"
#include "base/thread_id.hpp"

namespace hotseam::agent {
namespace {

using unwind::Frame;

std::string_view primitive_name(char letter) {
  constexpr std::string_view kLetters = "BCDFIJSZ";
  constexpr std::array kNames{"byte", "char", "double", "float", "int", "long", "short", "boolean"};
  const size_t index = kLetters.find(letter);
  return index < kNames.size() ? kNames[index] : "?";
}

// Where the stack starts. If a JNI library called the JVM, that is the library's frame. Otherwise it is the last Java
// frame by the thread's anchor, which is right even while a virtual thread is being mounted.
Frame first_frame(Sampler& sampler, Workspace& workspace, unwind::AddressRange libjvm, const Frame& caller,
                  uint64_t& hidden_sites) {
  constexpr int kMostJvmFrames = 32;
  const unwind::ProcessMemory memory = sampler.memory();
  RingCatalog catalog(sampler.outbox, sampler.tables.ids, memory);
  const hotspot::CodeCache code(memory, sampler.vm);
  hotspot::WalkCache& cache = sampler.tables.cache();
  unwind::NativeStepper native(memory, sampler.loader, cache.native, catalog);
  std::optional<Frame> frame = caller;
  for (int i = 0; i < kMostJvmFrames && frame && libjvm.contains(frame->pc.value()); ++i) {
    frame = native.step(*frame).caller;
  }
  if (frame && !code.range().contains(frame->pc.value()) && !libjvm.contains(frame->pc.value())) return *frame;
  const unwind::Address thread = own_java_thread(sampler);
  const std::optional<Frame> java =
      hotspot::anchored_frame(memory, sampler.vm, code, thread != 0 ? thread + sampler.vm.thread.anchor : 0);
  if (!java) return caller;
  if (!code.interpreter().contains(java->pc.value())) {
    const std::optional<hotspot::CodeInfo> info =
        hotspot::JavaSites(memory, sampler.vm, code, cache.java, catalog, workspace.inlined).describe(java->pc);
    if (info && !info->is_nmethod) ++hidden_sites;
  }
  return *java;
}

}  // namespace

std::string label_of_signature(std::string_view signature) {
  const size_t dimensions = std::min(signature.find_first_not_of('['), signature.size());
  const std::string_view element = signature.substr(dimensions);
  std::string label(element.size() > 2 ? element.substr(1, element.size() - 2)
                                       : primitive_name(element.empty() ? '?' : element.front()));
  for (size_t i = 0; i < dimensions; ++i) label += "[]";
  return label;
}

std::string label_of_class(jvmtiEnv* jvmti, jclass subject) {
  char* signature = nullptr;
  if (jvmti->GetClassSignature(subject, &signature, nullptr) != JVMTI_ERROR_NONE) return "unknown class";
  return label_of_signature(JvmtiPtr<char>(signature, {jvmti}).get());
}

bool send_object_sample(Sampler& sampler, unwind::AddressRange libjvm, const Frame& caller, ObjectSample sample) {
  const std::optional<Frame> top = with_workspace(sampler, [&](Workspace& workspace) {
    return std::optional(first_frame(sampler, workspace, libjvm, caller, sample.measured.hidden_sites));
  });
  // It saves each sample a system call.
  thread_local const int tid = own_tid();
  return top &&
         send_stack(sampler, *top,
                    {.tid = tid,
                     .count = 1,
                     .most_sites = std::min<size_t>(sampler.max_depth + sample.measured.hidden_sites, kMostSites),
                     .event = sample.event,
                     .details = {Outbox::head(sample.measured), Outbox::text(sample.class_name)},
                     .labels = sample.labels});
}

bool send_sample_without_stack(Sampler& sampler, const ObjectSample& sample) {
  const int tid = own_tid();
  send_own_name(sampler, tid);
  SampleMessage message{monotonic_ns(), static_cast<uint32_t>(tid), 1, 0, WalkEnd::whole, false};
  message.event = sample.event;
  message.details_size = sizeof sample.measured + sample.class_name.size();
  message.labels_size = encoded_size(sample.labels);
  return sampler.outbox.send_sample(
      {Outbox::head(message), Outbox::head(sample.measured), Outbox::text(sample.class_name)}, sample.labels);
}

unwind::AddressRange libjvm_of(JavaVM* vm) {
  return extent_of(reinterpret_cast<const void*>(vm->functions->GetEnv)).whole;
}

}  // namespace hotseam::agent
