#include "agent/events/deopt/code_scan.hpp"

#include <sys/resource.h>

#include "agent/signal/thread_clock.hpp"
#include "agent/support/private_heap.hpp"

namespace hotseam::agent {
namespace {

// No two nmethods begin nearer to each other.
constexpr unwind::Address kSmallestNmethod = 256;

}  // namespace

bool CodeScan::start(const View& view, int vm_tid) {
  const unwind::AddressRange code = view.code().range();
  if (claims_ == nullptr) {
    code_start_ = code.start;
    const size_t count = (code.end - code.start) / kSmallestNmethod + 1;
    claims_ = static_cast<std::atomic<uint16_t>*>(zeroed_pages(count * sizeof *claims_));
    if (claims_ == nullptr) return false;
  }
  vm_tid_ = vm_tid;
  view.code().for_each_blob([&](Address blob) {
    if (view.is_not_entrant(blob) && view.is_optimized(blob)) claim(view, blob);
    return true;
  });
  is_on_ = true;
  return true;
}

std::atomic<uint16_t>& CodeScan::claim_on(Address nmethod) const {
  return claims_[(nmethod - code_start_) / kSmallestNmethod];
}

bool CodeScan::claim(const View& view, Address nmethod) {
  const auto mark = static_cast<uint16_t>(view.compile_id(nmethod) % UINT16_MAX + 1);
  return claim_on(nmethod) != mark && claim_on(nmethod).exchange(mark) != mark;
}

bool CodeScan::search(const View& view, NmethodWatch& watch) {
  bool is_whole = true;
  view.code().for_each_blob([&](Address blob) {
    if (!view.is_not_entrant(blob) || !view.is_optimized(blob)) return true;
    // A trap that is under way claims its nmethod as it ends.
    if (watch.has_trap_in(view.code().range_of(blob)) || !claim(view, blob)) return true;
    is_whole = watch.add(blob);
    if (!is_whole) claim_on(blob) = 0;
    return is_whole;
  });
  return is_whole;
}

bool CodeScan::search_if_vm_thread_ran(const View& view, NmethodWatch& watch) {
  const uint64_t now_ns = vm_tid_ != 0 ? read_clock(cpu_clock_of(vm_tid_)) : 0;
  if (now_ns != 0 && now_ns == vm_thread_ns_) return true;
  if (!search(view, watch)) return false;
  vm_thread_ns_ = now_ns;
  return true;
}

void CodeScan::search_if_due(const View& view, NmethodWatch& watch) {
  if (monotonic_ns() < next_due_ns_) return;
  const uint64_t cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
  search(view, watch);
  next_due_ns_ = monotonic_ns() + pacing_.pause_after(read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_ns);
}

bool CodeScan::has_waited(Address java_thread) {
  rusage usage{};
  if (unwind::system_call(SYS_getrusage, RUSAGE_THREAD, &usage) != 0) return true;
  const auto switches = static_cast<uint64_t>(usage.ru_nvcsw + usage.ru_nivcsw);
  if (switches_.find(java_thread) == switches) return false;
  switches_.put(java_thread, switches);
  return true;
}

}  // namespace hotseam::agent
