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
// or 0. Its stack is walked from `top`, or else from its last Java frame.
void send_invalidation(const DeoptView& view, Address nmethod, Address invalidator, std::string_view cause,
                       std::string_view class_name = {}, std::optional<unwind::Frame> top = {}) {
  DeoptCapture& capture = *g_deopt_capture;
  Sampler& sampler = capture.sampler;
  const unwind::ProcessMemory memory = sampler.memory();
  const DeoptMessage head{.site = define_entry_site(sampler, nmethod),
                          .mark = cause.empty() ? invalidator_mark(view, invalidator) : 0,
                          .compile_id = view.compile_id(nmethod),
                          .kind = DeoptKind::invalidated,
                          .reason_size = static_cast<uint8_t>(cause.size()),
                          .detail_size = static_cast<uint16_t>(class_name.size())};
  if (!top && invalidator != 0) top = view.last_java_frame(invalidator);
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
  return view.code().blob_at(blob) == blob && (g_deopt_capture->scan.is_on() || view.is_osr(blob)) &&
         view.is_optimized(blob);
}

void start_watching(const DeoptView& view, Address blob) {
  DeoptCapture& capture = *g_deopt_capture;
  if (is_worth_watching(view, blob) && !capture.watch.add(blob)) ++capture.unwatched;
}

// Calls visit(nmethod, is_old) for the watched nmethods that were invalidated, and not by a trap of their own.
template <class Visitor>
void for_each_invalid(const DeoptView& view, Visitor visit) {
  NmethodWatch& watch = g_deopt_capture->watch;
  watch.for_each([&](Address nmethod, bool is_old) {
    if (view.is_not_entrant(nmethod) && is_worth_watching(view, nmethod) &&
        !watch.has_trap_in(view.code().range_of(nmethod))) {
      visit(nmethod, is_old);
    }
  });
}

// The JIT makes many patches for each sample, and nearly all are harmless. This needs no Gate, whose atomic operations
// would wait for the stores to the code: it reads nothing that belongs to a run.
bool may_invalidate(AddressRange patch) {
  const DeoptCapture& capture = *g_deopt_capture;
  const unwind::ProcessMemory memory = capture.sampler.memory();
  const DeoptView view(memory, capture.sampler.vm, capture.layout);
  const Address blob = view.code().blob_at(patch.start);
  return blob != 0 && (view.is_not_entrant(blob) || (!capture.scan.is_on() && view.is_being_closed(blob, patch)));
}

// New code is not filled in yet, but its compiler knows what it is making. This needs no Gate either.
bool may_need_watching() {
  if (g_deopt_capture->scan.is_on()) return false;
  const std::optional<hotspot::CompileTask> task = own_compile_task(g_deopt_capture->sampler);
  return !task || task->osr;
}

}  // namespace

void on_code_written(AddressRange lines) {
  // Any nmethod for on-stack replacement is longer than this, and any patch is shorter.
  constexpr Address kLongestPatch = 128;
  DeoptCapture& capture = *g_deopt_capture;
  const bool is_patch = lines.end - lines.start <= kLongestPatch;
  if (is_patch ? !may_invalidate(lines) : !may_need_watching()) return;
  capture.if_on([&](const DeoptView& view) {
    const Address blob = view.code().blob_at(lines.start);
    if (blob == 0) return;
    if (capture.scan.is_on()) {
      // This names the invalidator for certain, but only of code that calls a Java method.
      const bool is_invalidator = is_patch && view.is_not_entrant(blob) && view.is_optimized(blob) &&
                                  hotspot::has_closed_call(capture.sampler.memory(), lines);
      if (is_invalidator && (capture.scan.claim(view, blob) || capture.watch.take(blob))) on_invalidating(view, blob);
    } else if (!is_patch) {
      if (!view.is_nmethod(blob)) return;
      const Address before = capture.watch.replace_newest(blob);
      if (before != 0 && before != blob && !is_worth_watching(view, before)) capture.watch.take(before);
      if (!capture.watch.add(blob)) ++capture.unwatched;
    } else if (view.is_osr(blob)) {
      // Other threads write to invalid code too: to pass its entry barrier, or to resolve or clean a call.
      const bool is_invalidator = view.is_not_entrant(blob) && view.is_optimized(blob) && capture.watch.has(blob) &&
                                  hotspot::has_closed_call(capture.sampler.memory(), lines);
      if (is_invalidator && capture.watch.take(blob)) on_invalidating(view, blob);
    } else if (view.is_being_closed(blob, lines) && view.is_optimized(blob)) {
      const uint32_t id = view.compile_id(blob);
      if (invalidations().last_closed_id.exchange(id) != id) on_invalidating(view, blob);
    }
  });
}

void watch_existing_nmethods() {
  g_deopt_capture->if_on([](const DeoptView& view) {
    view.code().for_each_blob([&](Address blob) {
      if (view.is_in_use(blob) && view.is_osr(blob)) start_watching(view, blob);
      return true;
    });
  });
}

void set_call_site_methods(const CallSiteMethods& methods) {
  for (size_t i = 0; i < methods.size(); ++i) invalidations().call_site_methods[i] = methods[i];
}

InvalidationCause::InvalidationCause(bool is_beginning) : has_begun_(is_beginning) {
  if (!has_begun_) return;
  DeoptCapture& capture = *g_deopt_capture;
  const bool is_only_one = invalidations().causes_under_way++ == 0;
  capture.if_on([&](const DeoptView& view) {
    if (capture.scan.is_on() && is_only_one) capture.scan.search_if_vm_thread_ran(view, capture.watch);
    if (is_only_one) for_each_invalid(view, [&](Address nmethod, bool) { capture.watch.mark_old(nmethod); });
    const Address thread = capture.scan.is_on() ? own_java_thread(capture.sampler) : 0;
    if (thread != 0) capture.scan.has_waited(thread);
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
    if (CodeScan& scan = g_deopt_capture->scan; scan.is_on()) {
      if (!scan.has_waited(thread)) return;
      scan.search_if_vm_thread_ran(view, g_deopt_capture->watch);
    }
    for_each_invalid(view, [&](Address, bool is_old) { has_invalidated |= !is_old; });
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
    // A redefinition can invalidate more code than the watch has room for at once.
    for (bool has_more = true, has_sent = true; has_more && has_sent;) {
      has_more = capture.scan.is_on() && !capture.scan.search_if_vm_thread_ran(view, capture.watch);
      has_sent = false;
      for_each_invalid(view, [&](Address nmethod, bool is_old) {
        if (is_old || !capture.watch.take(nmethod)) return;
        send_invalidation(view, nmethod, thread, cause, class_name);
        has_sent = true;
      });
    }
  });
}

void on_invalidated_by_itself(const DeoptView& view, Address thread, const unwind::Frame& frame, Address nmethod,
                              std::string_view cause) {
  DeoptCapture& capture = *g_deopt_capture;
  if (!capture.scan.is_on() || !view.is_not_entrant(nmethod) || !view.is_optimized(nmethod)) return;
  if (capture.scan.claim(view, nmethod) || capture.watch.take(nmethod)) {
    send_invalidation(view, nmethod, thread, cause, {}, frame);
  }
}

void report_unexplained_invalidations(bool is_last) {
  NmethodWatch& watch = g_deopt_capture->watch;
  CodeScan& scan = g_deopt_capture->scan;
  g_deopt_capture->if_on([&](const DeoptView& view) {
    watch.drop_if([&](Address nmethod) { return !is_worth_watching(view, nmethod); });
    if (invalidations().causes_under_way != 0) return;
    if (scan.is_on() && is_last) scan.search(view, watch);
    if (scan.is_on() && !is_last) scan.search_if_due(view, watch);
    for_each_invalid(view, [&](Address nmethod, bool is_old) {
      const bool has_no_cause = is_last || is_old || watch.is_seen_again(nmethod);
      if (has_no_cause && watch.take(nmethod)) send_invalidation(view, nmethod, 0, "unknown");
    });
  });
}

}  // namespace hotseam::agent
