// Finds invalidated code by searching the code cache, where the JVM's writes to it do not tell: on aarch64, and from
// JDK 26 on. A search takes up to a millisecond or so, and these rules keep searches rare. To invalidate code, a thread
// waits for the VM thread. So nothing is new unless the VM thread has run, and a thread that has not left its processor
// is not the cause.
#pragma once

#include "agent/events/deopt/nmethod_watch.hpp"
#include "agent/support/pacing.hpp"
#include "hotspot/deopt/deopt_view.hpp"
#include "unwind/process_memory.hpp"

namespace hotseam::agent {

// Like the hooks that use it, it never allocates or waits.
class CodeScan {
 public:
  using Address = unwind::Address;
  using View = hotspot::DeoptView<unwind::ProcessMemory>;

  // For each run. Code that is invalid already is not reported. `vm_tid` may be 0. False if there is no memory.
  bool start(const View& view, int vm_tid);
  void stop() { is_on_ = false; }
  bool is_on() const { return is_on_; }

  // True for the first to ask for this compilation, who must report it or have it watched.
  bool claim(const View& view, Address nmethod);

  // Adds the newly invalidated code to `watch`. False if that is full, and there is more.
  bool search(const View& view, NmethodWatch& watch);
  bool search_if_vm_thread_ran(const View& view, NmethodWatch& watch);
  // For the JVM's rare invalidations that need no VM thread. It takes a thousandth of the time.
  void search_if_due(const View& view, NmethodWatch& watch);

  // Whether the current thread has left its processor since it last asked.
  bool has_waited(Address java_thread);

 private:
  std::atomic<uint16_t>& claim_on(Address nmethod) const;

  std::atomic<bool> is_on_ = false;
  int vm_tid_ = 0;
  Address code_start_ = 0;
  std::atomic<uint16_t>* claims_ = nullptr;  // by address: a part of the compile id. It is never freed.
  std::atomic<uint64_t> vm_thread_ns_ = 0;   // before the last whole search
  Pacing pacing_{1000};
  uint64_t next_due_ns_ = 0;
  LossyCache<uint64_t, 1024> switches_{};  // by JavaThread
};

}  // namespace hotseam::agent
