#include "agent/inspect/waiter_stack.hpp"

#include "agent/signal/stack_sender.hpp"
#include "hotspot/walk/frozen_frames.hpp"

namespace hotseam::agent {
namespace {

// Walks the stack of another thread, once.
class OutsideWalk {
 public:
  OutsideWalk(Sampler& sampler, Workspace& workspace) : sampler_(sampler), workspace_(workspace) {}

  void of_mounted(const unwind::Frame& top, unwind::Address java_thread, WaiterStack& stack) {
    hotspot::Walker walker(memory_, sampler_.vm, sampler_.loader, cache_, catalog_, workspace_.inlined);
    const hotspot::Walk walk = walker.walk(top, java_thread, room(), &threads_);
    keep(top.pc, walk.count, walk.unwalked ? WalkEnd::no_unwind_rule : walk.end, stack);
  }

  void of_unmounted(unwind::Address continuation, WaiterStack& stack) {
    const hotspot::ContinuationLayout& layout = threads_.continuations;
    unwind::NativeStepper native(memory_, sampler_.loader, cache_.native, catalog_);
    const hotspot::JavaContext<unwind::ProcessMemory> java{memory_, sampler_.vm, code_, sites_, native.modules()};
    // An unmounted continuation has no ContinuationEntry on any stack, so the walk gets a fake one.
    std::array<unwind::Address, hotspot::ContinuationLayout::kEntryObject / unwind::kWord + 1> entry{};
    // The compiler cannot see that a guarded load reads it.
    static_cast<volatile unwind::Address&>(entry.back()) = continuation;
    size_t count = 0;
    const bool is_whole = hotspot::FrozenFrames(java, layout, threads_.references)
                              .walk(reinterpret_cast<unwind::Address>(entry.data()), [&](unwind::Id site) {
                                room()[count++] = site;
                                return count < room().size();
                              });
    unwind::Reads in(memory_);
    const unwind::Address chunk =
        hotspot::References(in, threads_.references).in_field(continuation + layout.newest_chunk);
    const unwind::Address sp = chunk + layout.chunk_frames + in.u32(chunk + layout.chunk_sp) * unwind::kWord;
    const WalkEnd failure = count == room().size() ? WalkEnd::truncated : WalkEnd::virtual_thread;
    keep(unwind::calling_frame(in.word(sp - unwind::kWord), sp, 0).pc, count, is_whole ? WalkEnd::whole : failure,
         stack);
  }

 private:
  std::span<unwind::Id> room() { return {workspace_.sites.data(), sampler_.max_depth}; }

  // Stores the walk, without the stub through which compiled code called the JVM.
  void keep(unwind::CodeAddress top, size_t count, WalkEnd end, WaiterStack& stack) {
    if (count == 0 || catalog_.ring_was_full()) return;
    const bool may_be_stub = code_.range().contains(top.value()) && !code_.interpreter().contains(top.value());
    const auto info = may_be_stub ? sites_.describe(top) : std::nullopt;
    const auto sites = room().first(count).subspan(info && !info->is_nmethod ? 1 : 0);
    stack.sites.assign(sites.begin(), sites.end());
    stack.end = end;
  }

  Sampler& sampler_;
  Workspace& workspace_;
  const hotspot::ThreadLayout& threads_ = *sampler_.threads;
  const unwind::ProcessMemory memory_ = sampler_.memory();
  RingCatalog catalog_{sampler_.outbox, sampler_.tables.ids, memory_};
  SampleCache& cache_ = sampler_.tables.cache();
  const hotspot::CodeCache<unwind::ProcessMemory> code_{memory_, sampler_.vm};
  hotspot::JavaSites<unwind::ProcessMemory> sites_{memory_,     sampler_.vm, code_,
                                                   cache_.java, catalog_,    workspace_.inlined};
};

}  // namespace

std::optional<unwind::Frame> blocked_top_frame(Sampler& sampler, const KernelState& state, unwind::Address java_thread,
                                               ucontext_t& room) {
  const unwind::ProcessMemory memory = sampler.memory();
  const std::optional<unwind::Frame> java =
      java_thread == 0 ? std::nullopt
                       : hotspot::anchored_frame(memory, sampler.vm, hotspot::CodeCache(memory, sampler.vm),
                                                 java_thread + sampler.vm.thread.anchor);
  if (state.pc == 0) return java;
  return with_workspace(sampler, [&](Workspace& /*unused*/) -> std::optional<unwind::Frame> {
    RingCatalog catalog(sampler.outbox, sampler.tables.ids, memory);
    unwind::NativeStepper stepper(memory, sampler.loader, sampler.tables.cache().native, catalog);
    return unwind::blocked_frame(memory, stepper, {state.pc, state.sp, state.call >= 0}, java ? java->fp : 0, room);
  });
}

WaiterStack identify_waiter(Sampler& sampler, const hotspot::WaiterPlace& place) {
  const unwind::ProcessMemory memory = sampler.memory();
  WaiterStack stack{.virtual_thread = place.virtual_id};
  if (place.java_thread != 0) stack.tid = hotspot::tid_of(memory, sampler.vm, place.java_thread);
  if (place.virtual_id != 0) {
    hotspot::VirtualThread thread;
    thread.name_size = 0;
    unwind::Reads in(memory);
    hotspot::read_virtual_thread_object(in, *sampler.threads, place.object, thread);
    stack.virtual_name.assign(thread.name.data(), thread.name_size);
  }
  if (SpanTable* table = sampler.spans) {
    SpanSnapshot snapshot;
    table->take_snapshot(span_key(static_cast<int>(stack.tid), place.virtual_id), snapshot);
    stack.spans = snapshot.view();
  }
  return stack;
}

WaiterStack walk_waiter(Sampler& sampler, const hotspot::WaiterPlace& place, const KernelState& state) {
  WaiterStack stack = identify_waiter(sampler, place);
  ucontext_t room{};
  const std::optional<unwind::Frame> top = blocked_top_frame(sampler, state, place.java_thread, room);
  // So that nothing can throw while the workspace is taken.
  stack.sites.reserve(sampler.max_depth);
  with_workspace(sampler, [&](Workspace& workspace) {
    OutsideWalk walk(sampler, workspace);
    if (top) walk.of_mounted(*top, place.java_thread, stack);
    if (place.java_thread == 0) walk.of_unmounted(place.continuation, stack);
    return true;
  });
  stack.sites.shrink_to_fit();
  return stack;
}

bool send_wait(Sampler& sampler, Event event, const WaiterStack& stack, uint64_t end_ns,
               const MeasuredMessage& measured, std::vector<SampleLabel> labels) {
  if (stack.tid == WaiterStack::kNoCarrier) {
    constexpr std::string_view kName = "no carrier";
    sampler.outbox.send_thread_update(WaiterStack::kNoCarrier, ThreadUpdate::vm_name, kName.data(), kName.size());
  }
  if (!stack.spans.empty()) labels.push_back({kSpansKey, stack.spans});
  const SampleMessage sample{.time_ns = end_ns,
                             .tid = stack.tid,
                             .count = 1,
                             .site_count = static_cast<uint32_t>(stack.sites.size()),
                             .end = stack.end,
                             .event = event,
                             .details_size = static_cast<uint32_t>(sizeof measured + stack.label.size()),
                             .virtual_thread = stack.virtual_thread,
                             .virtual_name_size = static_cast<uint32_t>(stack.virtual_name.size()),
                             .labels_size = encoded_size(labels)};
  const auto part = [](const auto& list) { return Outbox::bytes(list.data(), list.size() * sizeof list[0]); };
  return sampler.outbox.send_sample(
      {Outbox::head(sample), part(stack.sites), part(stack.virtual_name), Outbox::head(measured), part(stack.label)},
      labels);
}

}  // namespace hotseam::agent
