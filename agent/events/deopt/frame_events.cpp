#include "agent/events/deopt/frame_events.hpp"

#include "agent/events/deopt/invalidations.hpp"
#include "log/tags.hpp"

namespace hotseam::agent {
namespace {

using hotspot::StubPurpose;
using unwind::Address;
using InvalidCaller = InvalidCallers::Frame;

struct FrameEvent {
  Address thread;
  unwind::Frame frame;
  Address nmethod;
  Address pc;  // as it was before the JVM replaced it
  DeoptKind kind = DeoptKind::trap;
  hotspot::TrapWords words;
};

void explain_frame(const DeoptView& view, const unwind::ProcessMemory& memory, FrameEvent& event) {
  const Address callee = hotspot::callee_before(memory, event.pc);
  const StubPurpose purpose = view.purpose_of_stub_at(callee);
  event.kind = purpose == StubPurpose::counter_overflow ? DeoptKind::routine : DeoptKind::frame;
  event.words.reason = purpose == StubPurpose::counter_overflow ? "osr"
                       : purpose == StubPurpose::predicate      ? "predicate"
                       : purpose == StubPurpose::patching       ? "patching"
                       : view.is_in_use(event.nmethod)          ? "unknown"
                                                                : "invalidated";
}

InvalidCaller invalid_caller_of(const DeoptView& view, const FrameEvent& event) {
  const std::optional<unwind::Frame> caller = view.caller_of(event.frame, event.nmethod);
  if (!caller) return {};
  const Address pc = caller->pc.instruction();
  const Address blob = view.code().range_of(event.nmethod).contains(pc) ? event.nmethod : view.code().blob_at(pc);
  const bool is_invalid = blob != 0 && view.is_not_entrant(blob) && (blob == event.nmethod || view.is_nmethod(blob));
  return is_invalid ? InvalidCaller{caller->sp, view.original_pc(*caller, blob), view.compile_id(blob)}
                    : InvalidCaller{};
}

// 0 if the stack must be walked: this is not the caller of the thread's last frame, or half of the last walk is used
// up.
uint32_t frames_since_walk(DeoptCapture& capture, const DeoptView& view, const FrameEvent& event) {
  const uint32_t distance = capture.invalid_callers.distance_of(
      capture.key_of(event.thread), {event.frame.sp, event.pc, view.compile_id(event.nmethod)});
  return distance <= capture.sampler.max_depth / 2 ? distance : 0;
}

bool send(DeoptCapture& capture, const DeoptView& view, const FrameEvent& event, std::string_view values) {
  Sampler& sampler = capture.sampler;
  const bool is_frame = event.kind == DeoptKind::frame;
  const InvalidCaller caller = is_frame ? invalid_caller_of(view, event) : InvalidCaller{};
  const uint32_t since_walk = is_frame ? frames_since_walk(capture, view, event) : 0;
  const auto [reason, action] = event.words;
  const DeoptMessage head{.compile_id = view.compile_id(event.nmethod),
                          .kind = event.kind,
                          .reason_size = static_cast<uint8_t>(reason.size()),
                          .detail_size = static_cast<uint16_t>(action.size()),
                          .is_caller_of_last = since_walk != 0,
                          .caller_may_follow = caller.sp != 0};
  const size_t most_sites = head.is_caller_of_last ? 0 : event.kind == DeoptKind::routine ? 1 : sampler.max_depth;
  const bool sent =
      send_stack(sampler, event.frame,
                 {.tid = hotspot::tid_of(sampler.memory(), sampler.vm, event.thread),
                  .count = 1,
                  .most_sites = most_sites,
                  .event = Event::deopt,
                  .java_thread = event.thread,
                  .details = {Outbox::head(head), Outbox::text(reason), Outbox::text(action), Outbox::text(values)}});
  if (is_frame)
    capture.invalid_callers.note(capture.key_of(event.thread), sent ? caller : InvalidCaller{}, since_walk + 1);
  return sent;
}

[[gnu::noinline]] bool send_with_values(DeoptCapture& capture, const DeoptView& view, const FrameEvent& event,
                                        bool with_fields) {
  return with_workspace(capture.sampler, [&](Workspace& scratch) {
    const std::span room(reinterpret_cast<char*>(scratch.sites.data()), sizeof scratch.sites);
    const hotspot::RebuiltFrames::Written written =
        capture.values->describe(capture.sampler.memory(), {event.thread, event.nmethod, event.pc, with_fields}, room);
    if (written.layout_check_failed) ++capture.without_values;
    return send(capture, view, event, {room.data(), written.size});
  });
}

}  // namespace

[[gnu::flatten]] void send_frame_event(Address thread, Address blob_frame_size, std::optional<int32_t> request) {
  DeoptCapture& capture = *g_deopt_capture;
  capture.if_on([&](const DeoptView& view) {
    const std::optional<unwind::Frame> frame = view.caller_of_stub(thread, blob_frame_size);
    const Address nmethod = frame ? view.code().blob_at(frame->pc.instruction()) : 0;
    if (nmethod == 0) {
      ++capture.unreadable;
      return;
    }
    FrameEvent event{thread, *frame, nmethod, view.original_pc(*frame, nmethod)};
    if (request) {
      event.words = capture.layout.words_for(*request);
      const bool is_gone = !view.is_in_use(nmethod);
      if (is_gone && (capture.scan.is_on() ? !capture.scan.claim(view, nmethod) : view.is_osr(nmethod))) {
        capture.watch.take(nmethod);
      }
    } else {
      explain_frame(view, capture.sampler.memory(), event);
      if (const std::string_view cause = event.words.reason; cause == "predicate" || cause == "patching") {
        on_invalidated_by_itself(view, thread, *frame, nmethod, cause);
      }
    }
    const bool with_fields = xlog::enabled(xlog::Level::trace, "deoptimization+oops");
    const bool with_values = capture.values && (with_fields || xlog::enabled(xlog::Level::trace, "deoptimization"));
    if (!(with_values ? send_with_values(capture, view, event, with_fields) : send(capture, view, event, {}))) {
      ++capture.dropped;
    }
  });
}

// These loads cannot fail: the blob has just written what they read.
TrapUnderWay::TrapUnderWay(Address thread, Address blob_frame_size)
    : slot_(g_deopt_capture->watch.trap_slot(thread)), outer_pc_(slot_.load(std::memory_order_relaxed)) {
  const hotspot::VmLayout::Thread& layout = g_deopt_capture->sampler.vm.thread;
  const Address sp = *reinterpret_cast<const Address*>(thread + layout.anchor + layout.anchor_sp);
  slot_.store(unwind::without_signature(*reinterpret_cast<const Address*>(sp + blob_frame_size - unwind::kWord)),
              std::memory_order_release);
}

}  // namespace hotseam::agent
