#include "agent/signal/stack_sender.hpp"

#include "hotspot/heap/java_heap.hpp"
#include "unwind/stack_scrubber.hpp"

namespace hotseam::agent {
namespace {

using unwind::Address;
using unwind::ProcessMemory;
using Walker = hotspot::Walker<ProcessMemory>;

constexpr Address kPage = 4096;

// The C library keeps a thread's own record just above its stack.
Address own_stack_end() {
  return reinterpret_cast<Address>(__builtin_thread_pointer());
}

Address readable_end(const ProcessMemory& memory, Address start, Address end) {
  uint8_t byte = 0;
  for (Address at = start; at < end; at = (at | (kPage - 1)) + 1) {
    if (!memory.read(at, byte)) return at;
  }
  return end;
}

Outbox::Part virtual_name(const Workspace& workspace) {
  return Outbox::bytes(workspace.virtual_thread.name.data(), workspace.virtual_thread.name_size);
}

[[gnu::noinline]] bool send_with_copy(Sampler& sampler, const ProcessMemory& memory, const SampleMessage& sample,
                                      const hotspot::UnwalkedFrames& unwalked, Walker& walker, Workspace& workspace,
                                      const StackRequest& request, SampleLabels labels) {
  const Details& details = request.details;
  StackCopy copy{unwind::snapshot_of(memory, unwalked.from),
                 static_cast<uint32_t>(sample.site_count - unwalked.position)};
  copy.start.java_code_start = unwalked.java_code.start;
  copy.start.java_code_end = unwalked.java_code.end;
  walker.modules().for_each_module([&](const unwind::Module& module) {
    if (module.id == 0 || copy.module_count == workspace.modules.size()) return;
    workspace.code[copy.module_count] = module.image.range;
    workspace.modules[copy.module_count++] = module.id;
  });
  workspace.code[copy.module_count] = unwalked.java_code;

  const Address from = copy.start.copied_from;
  Address end = from + kLongestStackCopy;
  for (const Address limit : {unwalked.stack_end, own_stack_end()}) {
    if (limit > from) end = std::min(end, limit);
  }
  const std::span words(workspace.stack_copy.data(), (readable_end(memory, from, end) - from) / unwind::kWord);
  copy.size = memory.copy(from, words.data(), words.size_bytes()) ? words.size_bytes() : 0;

  const unwind::StackScrubber scrubber(memory, std::span(workspace.code.data(), copy.module_count + 1), from);
  scrubber.scrub(words);
  scrubber.scrub(copy.start, unwind::operands_of_complex_rule(memory, walker.modules(), unwalked.from));
  return sampler.outbox.send_sample(
      {Outbox::head(sample), Outbox::bytes(workspace.sites.data(), sample.site_count * sizeof(unwind::Id)),
       Outbox::head(copy), Outbox::bytes(workspace.modules.data(), copy.module_count * sizeof(unwind::Id)),
       Outbox::bytes(words.data(), copy.size), virtual_name(workspace), details[0], details[1], details[2], details[3]},
      labels);
}

[[gnu::noinline]] bool answer(StackProbe& probe, const Workspace& workspace, const hotspot::Walk& walk) {
  probe.virtual_thread = workspace.virtual_thread.id;
  probe.end = walk.unwalked ? WalkEnd::no_unwind_rule : walk.end;
  probe.site_count = walk.count;
  __builtin_memcpy(probe.sites.data(), workspace.sites.data(), walk.count * sizeof(unwind::Id));
  return true;
}

[[gnu::noinline]] SampleLabels with_spans(Sampler& sampler, Workspace& workspace, const StackRequest& request) {
  SpanTable* table = sampler.spans;
  if (table == nullptr || request.labels.size() >= workspace.labels.size()) return request.labels;
  table->take_snapshot(span_key(request.tid, workspace.virtual_thread.id), workspace.spans);
  if (workspace.spans.size == 0) return request.labels;
  if (!request.labels.empty()) {
    __builtin_memcpy(workspace.labels.data(), request.labels.data(), request.labels.size_bytes());
  }
  workspace.labels[request.labels.size()] = {kSpansKey, workspace.spans.view()};
  return {workspace.labels.data(), request.labels.size() + 1};
}

// A pc in a dispatch stub has a site for each class of receiver, which costs a sample no more room than any other site.
[[gnu::noinline]] void add_receiver(const Sampler& sampler, SampleCache& cache, RingCatalog& catalog, Address pc,
                                    Address receiver, unwind::Id& site) {
  const hotspot::JitLayout* jit = sampler.jit;
  if (jit == nullptr) return;
  const ProcessMemory memory = sampler.memory();
  const hotspot::HeapObject object = hotspot::JavaHeap(memory, jit->values).object_at(receiver);
  if (object.state != hotspot::HeapObject::State::valid) return;
  const uint64_t key = unwind::Reads(memory).hash(pc, object.class_name) | 1;
  unwind::Id found = cache.dispatch_sites.find(key).value_or(0);
  if (found == 0) {
    found = catalog.define_dispatch_site(pc, object.klass, object.class_name);
    if (found == 0) return;
    cache.dispatch_sites.put(key, found);
  }
  site = found;
}

SampleMessage message_for(const StackRequest& request, const Workspace& workspace, SampleLabels labels) {
  uint32_t details_size = 0;
  for (const Outbox::Part& part : request.details) details_size += part.size;
  return {.time_ns = monotonic_ns(),
          .tid = static_cast<uint32_t>(request.tid),
          .count = request.count,
          .end = WalkEnd::truncated,
          .event = request.event,
          .details_size = details_size,
          .virtual_thread = workspace.virtual_thread.id,
          .virtual_name_size = workspace.virtual_thread.name_size,
          .labels_size = encoded_size(labels),
          .duration_ns = request.duration_ns};
}

bool send_sites(Sampler& sampler, const SampleMessage& sample, const Workspace& workspace, const Details& details,
                SampleLabels labels) {
  return sampler.outbox.send_sample(
      {Outbox::head(sample), Outbox::bytes(workspace.sites.data(), sample.site_count * sizeof(unwind::Id)),
       virtual_name(workspace), details[0], details[1], details[2], details[3]},
      labels);
}

[[gnu::noinline]] bool walk_and_send(Sampler& sampler, Workspace& workspace, const unwind::Frame& top,
                                     const StackRequest& request, Address java_thread) {
  const ProcessMemory memory = sampler.memory();
  RingCatalog catalog(sampler.outbox, sampler.tables.ids, memory);
  SampleCache& cache = sampler.tables.cache();
  Walker walker(memory, sampler.vm, sampler.loader, cache, catalog, workspace.inlined);
  const std::span sites(workspace.sites.data(), request.most_sites);
  const std::optional<size_t> in_kernel =
      request.kernel.length != 0 || request.kernel.entry != 0
          ? read_kernel_frames(sampler, cache, request.kernel, sites.first(sites.size() / 2))
          : 0;
  if (!in_kernel) return false;
  hotspot::Walk walk = walker.walk(top, java_thread, sites.subspan(*in_kernel), sampler.threads);
  if (walk.receiver != 0) add_receiver(sampler, cache, catalog, top.pc.value(), walk.receiver, sites[*in_kernel]);
  walk.count += *in_kernel;
  if (walk.unwalked) walk.unwalked->position += *in_kernel;
  const unwind::Id compiling = request.event == Event::cpu ? walker.compile_task_site({top.sp, own_stack_end()}) : 0;
  if (catalog.ring_was_full()) return false;
  if (request.probe != nullptr) return answer(*request.probe, workspace, walk);

  const SampleLabels labels = with_spans(sampler, workspace, request);
  SampleMessage sample = message_for(request, workspace, labels);
  sample.site_count = static_cast<uint32_t>(walk.count);
  sample.end = walk.end;
  sample.has_copy = walk.unwalked.has_value();
  sample.compiling = compiling;
  if (walk.unwalked) return send_with_copy(sampler, memory, sample, *walk.unwalked, walker, workspace, request, labels);
  return send_sites(sampler, sample, workspace, request.details, labels);
}

[[gnu::noinline]] bool name_walk_and_send(Sampler& sampler, const unwind::Frame& top, const StackRequest& request) {
  // A sample takes the name that its thread has at the time.
  if (request.tid == own_tid_by_c_library()) send_own_name(sampler, request.tid);
  const Address java_thread = request.java_thread != 0 ? request.java_thread : own_java_thread(sampler);
  return with_workspace(sampler, [&](Workspace& workspace) {
    hotspot::read_virtual_thread(sampler.memory(), sampler.vm, sampler.threads, java_thread, workspace.virtual_thread);
    if (request.most_sites != 0) return walk_and_send(sampler, workspace, top, request, java_thread);
    const SampleLabels labels = with_spans(sampler, workspace, request);
    return send_sites(sampler, message_for(request, workspace, labels), workspace, request.details, labels);
  });
}

}  // namespace

Address own_vm_thread(const hotspot::ThreadLayout* layout) {
  return layout != nullptr ? reinterpret_cast<Address>(pthread_getspecific(layout->key)) : 0;
}

Address own_java_thread(const Sampler& sampler) {
  const hotspot::ThreadLayout* layout = sampler.threads;
  const Address thread = own_vm_thread(layout);
  return thread != 0 && hotspot::ThreadView(sampler.memory(), sampler.vm, *layout, thread).is_java_thread() ? thread
                                                                                                            : 0;
}

std::optional<hotspot::CompileTask> own_compile_task(const Sampler& sampler) {
  const Address thread = own_java_thread(sampler);
  const unwind::AddressRange live_stack{reinterpret_cast<Address>(__builtin_frame_address(0)), own_stack_end()};
  return thread != 0 ? hotspot::compile_task_of(sampler.memory(), sampler.vm.compiler, thread, live_stack)
                     : std::nullopt;
}

bool send_stack(Sampler& sampler, const unwind::Frame& top, const StackRequest& request) {
  bool is_sent = false;
  const auto send = [&] { is_sent = name_walk_and_send(sampler, top, request); };
  if (request.needs_spare_stack) return sampler.tables.spare_stacks.run(send) && is_sent;
  send();
  return is_sent;
}

unwind::Id define_entry_site(Sampler& sampler, Address nmethod) {
  return with_workspace(sampler, [&](Workspace& workspace) {
    const ProcessMemory memory = sampler.memory();
    RingCatalog catalog(sampler.outbox, sampler.tables.ids, memory);
    const hotspot::CodeCache code(memory, sampler.vm);
    return hotspot::JavaSites(memory, sampler.vm, code, sampler.tables.cache().java, catalog, workspace.inlined)
        .entry_site(nmethod);
  });
}

}  // namespace hotseam::agent
