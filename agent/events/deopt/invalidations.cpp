#include "agent/events/deopt/invalidations.hpp"

namespace hotseam::agent {
namespace {

using unwind::Address;
using unwind::AddressRange;

// By JavaThread: its last Java frame when it invalidated code, with the lowest bit set; 0 once it has confessed.
LossyCache<Address, 256> g_culprits;
std::array<std::atomic<Address>, 2> g_call_site_methods;
std::atomic<Address> g_operation_variable;
std::atomic<int> g_suspects_at_work;
// The JVM closes one nmethod at a time, and may write to its entry more than once.
std::atomic<uint32_t> g_last_closed_id;

Address culprit_mark(const DeoptView& view, Address thread) {
  return view.last_java_sp(thread) | 1;
}

// An empty `cause` is one that the culprit may confess to later. `culprit` is a JavaThread that stands still, or 0.
void send_invalidation(const DeoptView& view, Address nmethod, Address culprit, std::string_view cause,
                       std::string_view class_name = {}) {
  DeoptCapture& capture = *g_deopt_capture;
  Sampler& sampler = capture.sampler;
  const unwind::ProcessMemory memory = sampler.memory();
  const DeoptMessage head{.site = define_entry_site(sampler, nmethod),
                          .mark = cause.empty() ? culprit_mark(view, culprit) : 0,
                          .compile_id = view.compile_id(nmethod),
                          .kind = DeoptKind::invalidated,
                          .reason_size = static_cast<uint8_t>(cause.size()),
                          .detail_size = static_cast<uint16_t>(class_name.size())};
  const std::optional<unwind::Frame> top = culprit != 0 ? view.last_java_frame(culprit) : std::nullopt;
  const bool sent =
      head.site != 0 && send_stack(sampler, top.value_or(unwind::Frame{}),
                                   {.tid = culprit != 0 ? hotspot::tid_of(memory, sampler.vm, culprit) : 0,
                                    .count = 1,
                                    .most_sites = top ? sampler.max_depth : 0,
                                    .event = Event::deopt,
                                    .java_thread = culprit,
                                    .details = {Outbox::head(head), part_of(cause), part_of(class_name)}});
  if (!sent) ++capture.dropped;
}

// Nothing exports the variable in which the VM thread keeps its present operation. Its own frames point to that too,
// among stale pointers to earlier ones.
Address find_operation_variable(const DeoptView& view, const hotspot::ThreadLayout& threads) {
  constexpr Address kDeepestOperation = 8192;
  const DeoptCapture& capture = *g_deopt_capture;
  const unwind::ProcessMemory memory = capture.sampler.memory();
  const auto sp = reinterpret_cast<Address>(__builtin_frame_address(0));
  for (Address slot = sp; slot < sp + kDeepestOperation; slot += unwind::kWord) {
    const std::optional<Address> operation = unwind::read_word(memory, slot);
    if (!operation) break;
    if (view.requester_of(*operation, threads) == 0) continue;
    // From JDK 17 on, it is the next operation too until it is done.
    if (const Address variable = capture.libjvm.only_variable([&](Address value) { return value == *operation; }, 1)) {
      return variable;
    }
  }
  return 0;
}

// JDK 8 and 11, and all JDKs for a redefinition, leave the work to the VM thread.
Address find_culprit(Sampler& sampler, const DeoptView& view) {
  if (const Address thread = own_java_thread(sampler)) return thread;
  const hotspot::ThreadLayout* threads = sampler.threads;
  if (threads == nullptr) return 0;
  if (g_operation_variable == 0) g_operation_variable = find_operation_variable(view, *threads);
  return view.requester_of(unwind::read_word(sampler.memory(), g_operation_variable).value_or(0), *threads);
}

// What the culprit's last Java frame gives away. A native method's wrapper that was compiled before we came does not
// call our hook.
std::string_view evident_cause(const DeoptView& view, const unwind::Frame& top) {
  const Sampler& sampler = g_deopt_capture->sampler;
  const unwind::ProcessMemory memory = sampler.memory();
  if (view.purpose_of_stub_at(top.pc.instruction()) == hotspot::StubPurpose::predicate) return "predicate";
  const Address blob = view.code().blob_at(top.pc.instruction());
  const Address method = blob != 0 ? hotspot::NmethodView(memory, sampler.vm, blob).method() : 0;
  return method != 0 && (method == g_call_site_methods[0] || method == g_call_site_methods[1]) ? "call_site" : "";
}

[[gnu::noinline]] void on_invalidating(const DeoptView& view, Address nmethod) {
  DeoptCapture& capture = *g_deopt_capture;
  const Address culprit = find_culprit(capture.sampler, view);
  const std::optional<unwind::Frame> top = culprit != 0 ? view.last_java_frame(culprit) : std::nullopt;
  if (top && view.is_trap_of(*top, nmethod)) return;
  const std::string_view cause = culprit == 0 ? "unknown" : top ? evident_cause(view, *top) : "";
  if (cause.empty()) g_culprits.put(culprit, culprit_mark(view, culprit));
  send_invalidation(view, nmethod, culprit, cause);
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
      // Bystanders write to invalid code too: to pass its entry barrier, or to resolve or clean a call.
      const bool is_culprit = view.is_not_entrant(blob) && view.is_optimized(blob) && capture.osr.has(blob) &&
                              hotspot::has_closed_call(capture.sampler.memory(), lines);
      if (is_culprit && capture.osr.take(blob)) on_invalidating(view, blob);
    } else if (view.is_being_closed(blob, lines) && view.is_optimized(blob)) {
      const uint32_t id = view.compile_id(blob);
      if (g_last_closed_id.exchange(id) != id) on_invalidating(view, blob);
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
  for (size_t i = 0; i < methods.size(); ++i) g_call_site_methods[i] = methods[i];
}

Suspect::Suspect(bool is_beginning) : has_begun_(is_beginning) {
  if (!has_begun_ || g_suspects_at_work++ != 0) return;
  g_deopt_capture->if_on([](const DeoptView& view) {
    for_each_invalid_osr(view, [](Address nmethod, bool) { g_deopt_capture->osr.mark_old(nmethod); });
  });
}

Suspect::~Suspect() {
  if (has_begun_) --g_suspects_at_work;
}

bool Suspect::is_guilty() const {
  bool guilty = false;
  g_deopt_capture->if_on([&](const DeoptView& view) {
    const Address thread = own_java_thread(g_deopt_capture->sampler);
    if (thread == 0) return;
    guilty = g_culprits.find(thread) == culprit_mark(view, thread);
    if (!has_begun_ && g_suspects_at_work != 0) return;
    for_each_invalid_osr(view, [&](Address, bool is_old) { guilty |= !is_old; });
  });
  return guilty;
}

void Suspect::confess(std::string_view cause, std::string_view class_name) const {
  DeoptCapture& capture = *g_deopt_capture;
  capture.if_on([&](const DeoptView& view) {
    Sampler& sampler = capture.sampler;
    const Address thread = own_java_thread(sampler);
    if (g_culprits.find(thread) == culprit_mark(view, thread)) {
      g_culprits.put(thread, 0);
      const ConfessionMessage head{culprit_mark(view, thread),
                                   static_cast<uint32_t>(hotspot::tid_of(sampler.memory(), sampler.vm, thread)),
                                   static_cast<uint32_t>(cause.size())};
      sampler.outbox.send(MessageType::confession, {Outbox::head(head), part_of(cause), part_of(class_name)});
    }
    if (!has_begun_ && g_suspects_at_work != 0) return;
    for_each_invalid_osr(view, [&](Address nmethod, bool is_old) {
      if (!is_old && capture.osr.take(nmethod)) send_invalidation(view, nmethod, thread, cause, class_name);
    });
  });
}

void report_unexplained_invalidations() {
  OsrWatch& osr = g_deopt_capture->osr;
  g_deopt_capture->if_on([&](const DeoptView& view) {
    osr.drop_if([&](Address nmethod) { return !is_worth_watching(view, nmethod); });
    if (g_suspects_at_work != 0) return;
    for_each_invalid_osr(view, [&](Address nmethod, bool is_old) {
      if ((is_old || osr.is_seen_again(nmethod)) && osr.take(nmethod)) send_invalidation(view, nmethod, 0, "unknown");
    });
  });
}

}  // namespace hotseam::agent
