#include "agent/events/deopt/invalidations.hpp"

namespace hotseam::agent {
namespace {

using unwind::Address;
using unwind::AddressRange;

InvalidationState& invalidations() {
  return g_deopt_capture->invalidations;
}

Address invalidator_mark(const DeoptView& view, Address thread) {
  return view.last_java_sp(thread) | 1;
}

// An empty `cause` means that a CauseMessage may follow. `invalidator` is a JavaThread that is not running Java code,
// or 0.
void send_invalidation(const DeoptView& view, Address nmethod, Address invalidator, std::string_view cause,
                       std::string_view class_name = {}) {
  DeoptCapture& capture = *g_deopt_capture;
  Sampler& sampler = capture.sampler;
  const unwind::ProcessMemory memory = sampler.memory();
  const DeoptMessage head{.site = define_entry_site(sampler, nmethod),
                          .mark = cause.empty() ? invalidator_mark(view, invalidator) : 0,
                          .compile_id = view.compile_id(nmethod),
                          .kind = DeoptKind::invalidated,
                          .reason_size = static_cast<uint8_t>(cause.size()),
                          .detail_size = static_cast<uint16_t>(class_name.size())};
  const std::optional<unwind::Frame> top = invalidator != 0 ? view.last_java_frame(invalidator) : std::nullopt;
  const bool sent =
      head.site != 0 && send_stack(sampler, top.value_or(unwind::Frame{}),
                                   {.tid = invalidator != 0 ? hotspot::tid_of(memory, sampler.vm, invalidator) : 0,
                                    .count = 1,
                                    .most_sites = top ? sampler.max_depth : 0,
                                    .event = Event::deopt,
                                    .java_thread = invalidator,
                                    .details = {Outbox::head(head), Outbox::text(cause), Outbox::text(class_name)}});
  if (!sent) ++capture.dropped;
}

// Finds the variable in which the VM thread keeps its present operation, which is not exported. The VM thread's stack
// points to that operation too, among stale pointers to earlier ones.
Address find_operation_variable(const DeoptView& view, const hotspot::ThreadLayout& threads) {
  constexpr Address kDeepestOperation = 8192;
  const DeoptCapture& capture = *g_deopt_capture;
  const unwind::ProcessMemory memory = capture.sampler.memory();
  const auto sp = reinterpret_cast<Address>(__builtin_frame_address(0));
  for (Address slot = sp; slot < sp + kDeepestOperation; slot += unwind::kWord) {
    const std::optional<Address> operation = unwind::read_word(memory, slot);
    if (!operation) break;
    if (view.requester_of(*operation, threads) == 0) continue;
    // From JDK 17 on, the variable for the next operation has the same value, so two may match.
    if (const Address variable = capture.libjvm.only_variable([&](Address value) { return value == *operation; }, 1)) {
      return variable;
    }
  }
  return 0;
}

// The VM thread does the invalidating on JDK 8 and 11, and for a redefinition on all JDKs. Then the invalidator is the
// thread that requested the operation.
Address find_invalidator(Sampler& sampler, const DeoptView& view) {
  if (const Address thread = own_java_thread(sampler)) return thread;
  const hotspot::ThreadLayout* threads = sampler.threads;
  if (threads == nullptr) return 0;
  if (invalidations().operation_variable == 0)
    invalidations().operation_variable = find_operation_variable(view, *threads);
  return view.requester_of(unwind::read_word(sampler.memory(), invalidations().operation_variable).value_or(0),
                           *threads);
}

// The cause, if the invalidator's last Java frame shows it. This also covers a call site's native wrapper that was
// compiled before the run, and so bypasses the hook.
std::string_view cause_from_frame(const DeoptView& view, const unwind::Frame& top) {
  const Sampler& sampler = g_deopt_capture->sampler;
  const unwind::ProcessMemory memory = sampler.memory();
  if (view.purpose_of_stub_at(top.pc.instruction()) == hotspot::StubPurpose::predicate) return "predicate";
  const Address blob = view.code().blob_at(top.pc.instruction());
  const Address method = blob != 0 ? hotspot::NmethodView(memory, sampler.vm, blob).method() : 0;
  return method != 0 &&
                 (method == invalidations().call_site_methods[0] || method == invalidations().call_site_methods[1])
             ? "call_site"
             : "";
}

[[gnu::noinline]] void on_invalidating(const DeoptView& view, Address nmethod) {
  DeoptCapture& capture = *g_deopt_capture;
  const Address invalidator = find_invalidator(capture.sampler, view);
  const std::optional<unwind::Frame> top = invalidator != 0 ? view.last_java_frame(invalidator) : std::nullopt;
  if (top && view.is_trap_of(*top, nmethod)) return;
  const std::string_view cause = invalidator == 0 ? "unknown" : top ? cause_from_frame(view, *top) : "";
  if (cause.empty()) invalidations().invalidators.put(invalidator, invalidator_mark(view, invalidator));
  send_invalidation(view, nmethod, invalidator, cause);
}

bool is_worth_watching(const DeoptView& view, Address blob) {
  return view.code().blob_at(blob) == blob && view.is_osr(blob) && view.is_optimized(blob);
}

void watch(const DeoptView& view, Address blob) {
  DeoptCapture& capture = *g_deopt_capture;
  if (is_worth_watching(view, blob) && !capture.osr.add(blob)) ++capture.unwatched;
}

// Calls visit(nmethod, is_old) for the watched nmethods that were invalidated, and not by a trap of their own.
template <class Visitor>
void for_each_invalid_osr(const DeoptView& view, Visitor visit) {
  OsrWatch& osr = g_deopt_capture->osr;
  osr.for_each([&](Address nmethod, bool is_old) {
    if (view.is_not_entrant(nmethod) && is_worth_watching(view, nmethod) &&
        !osr.has_trap_in(view.code().range_of(nmethod))) {
      visit(nmethod, is_old);
    }
  });
}

}  // namespace

void on_code_written(AddressRange lines) {
  // Any nmethod for on-stack replacement is longer than this, and any patch is shorter.
  constexpr Address kLongestPatch = 128;
  DeoptCapture& capture = *g_deopt_capture;
  capture.if_on([&](const DeoptView& view) {
    const Address blob = view.code().blob_at(lines.start);
    if (blob == 0) return;
    if (lines.end - lines.start > kLongestPatch) {
      if (!view.is_nmethod(blob)) return;
      const Address before = capture.osr.replace_newest(blob);
      if (before != 0 && before != blob && !is_worth_watching(view, before)) capture.osr.take(before);
      if (!capture.osr.add(blob)) ++capture.unwatched;
    } else if (view.is_osr(blob)) {
      // Other threads write to invalid code too: to pass its entry barrier, or to resolve or clean a call.
      const bool is_invalidator = view.is_not_entrant(blob) && view.is_optimized(blob) && capture.osr.has(blob) &&
                                  hotspot::has_closed_call(capture.sampler.memory(), lines);
      if (is_invalidator && capture.osr.take(blob)) on_invalidating(view, blob);
    } else if (view.is_being_closed(blob, lines) && view.is_optimized(blob)) {
      const uint32_t id = view.compile_id(blob);
      if (invalidations().last_closed_id.exchange(id) != id) on_invalidating(view, blob);
    }
  });
}

void watch_existing_nmethods() {
  g_deopt_capture->if_on([](const DeoptView& view) {
    view.code().for_each_blob([&](Address blob) {
      if (view.is_in_use(blob) && view.is_osr(blob)) watch(view, blob);
      return true;
    });
  });
}

void set_call_site_methods(const CallSiteMethods& methods) {
  for (size_t i = 0; i < methods.size(); ++i) invalidations().call_site_methods[i] = methods[i];
}

InvalidationCause::InvalidationCause(bool is_beginning) : has_begun_(is_beginning) {
  if (!has_begun_ || invalidations().causes_under_way++ != 0) return;
  g_deopt_capture->if_on([](const DeoptView& view) {
    for_each_invalid_osr(view, [](Address nmethod, bool) { g_deopt_capture->osr.mark_old(nmethod); });
  });
}

InvalidationCause::~InvalidationCause() {
  if (has_begun_) --invalidations().causes_under_way;
}

bool InvalidationCause::has_invalidated_code() const {
  bool has_invalidated = false;
  g_deopt_capture->if_on([&](const DeoptView& view) {
    const Address thread = own_java_thread(g_deopt_capture->sampler);
    if (thread == 0) return;
    has_invalidated = invalidations().invalidators.find(thread) == invalidator_mark(view, thread);
    if (!has_begun_ && invalidations().causes_under_way != 0) return;
    for_each_invalid_osr(view, [&](Address, bool is_old) { has_invalidated |= !is_old; });
  });
  return has_invalidated;
}

void InvalidationCause::report(std::string_view cause, std::string_view class_name) const {
  DeoptCapture& capture = *g_deopt_capture;
  capture.if_on([&](const DeoptView& view) {
    Sampler& sampler = capture.sampler;
    const Address thread = own_java_thread(sampler);
    if (invalidations().invalidators.find(thread) == invalidator_mark(view, thread)) {
      invalidations().invalidators.put(thread, 0);
      const CauseMessage head{invalidator_mark(view, thread),
                              static_cast<uint32_t>(hotspot::tid_of(sampler.memory(), sampler.vm, thread)),
                              static_cast<uint32_t>(cause.size())};
      sampler.outbox.send(MessageType::invalidation_cause,
                          {Outbox::head(head), Outbox::text(cause), Outbox::text(class_name)});
    }
    if (!has_begun_ && invalidations().causes_under_way != 0) return;
    for_each_invalid_osr(view, [&](Address nmethod, bool is_old) {
      if (!is_old && capture.osr.take(nmethod)) send_invalidation(view, nmethod, thread, cause, class_name);
    });
  });
}

void report_unexplained_invalidations() {
  OsrWatch& osr = g_deopt_capture->osr;
  g_deopt_capture->if_on([&](const DeoptView& view) {
    osr.drop_if([&](Address nmethod) { return !is_worth_watching(view, nmethod); });
    if (invalidations().causes_under_way != 0) return;
    for_each_invalid_osr(view, [&](Address nmethod, bool is_old) {
      if ((is_old || osr.is_seen_again(nmethod)) && osr.take(nmethod)) send_invalidation(view, nmethod, 0, "unknown");
    });
  });
}

}  // namespace hotseam::agent
