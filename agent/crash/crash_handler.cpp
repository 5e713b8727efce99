#include "agent/crash/crash_handler.hpp"

#include "agent/signal/stack_sender.hpp"
#include "log/tags.hpp"

namespace hotseam::agent {
namespace {

using unwind::Address;
using unwind::Frame;
using unwind::ProcessMemory;
using unwind::system_call;

constexpr size_t kDeepestCrashStack = 4096;
constexpr uint64_t kPollNs = 500'000;
constexpr uint64_t kLongestLogWaitNs = 1'000'000'000;

struct Fault {
  Frame frame;
  CrashMessage facts;
};

bool is_fatal(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE || signal == SIGTRAP ||
         signal == SIGABRT;
}

// The JVM's error reporting runs in its signal handler, a few frames above the fault.
[[gnu::noinline]] Fault find_fault(Sampler& sampler, const Frame& caller) {
  constexpr int kMostHandlerFrames = 24;
  const ProcessMemory memory = sampler.memory();
  RingCatalog catalog(sampler.outbox, sampler.tables.ids, memory);
  unwind::NativeStepper native(memory, sampler.loader, sampler.tables.cache().native, catalog);
  std::optional<Frame> frame = caller;
  for (int i = 0; i < kMostHandlerFrames && frame && frame->context == 0; ++i) frame = native.step(*frame).caller;
  if (!frame || frame->context == 0) return {caller};

  unwind::Reads in(memory);
  const Address info = unwind::signal_info_beside(frame->context);
  const CrashMessage facts{in.i32(info + offsetof(siginfo_t, si_signo)), in.i32(info + offsetof(siginfo_t, si_code)),
                           in.word(info + offsetof(siginfo_t, si_addr)), frame->pc.value()};
  if (!is_fatal(facts.signal)) return {caller};
  // A call through a bad pointer faults where there is no code, and so no rule. The call's frame is still intact.
  if (facts.signal == SIGSEGV && facts.address == facts.pc) {
    return {unwind::caller_before_first_instruction(memory, *frame).value_or(*frame), facts};
  }
  return {*frame, facts};
}

void send_crash(Sampler& sampler, const Frame& caller) {
  constexpr int kAttempts = 200;
  const auto tid = static_cast<int>(system_call(SYS_gettid));
  Fault fault = find_fault(sampler, caller);
  fault.facts.stack_starts_at_pc = !fault.frame.pc.is_return_address();
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    send_own_name(sampler, tid);
    if (sampler.outbox.send(MessageType::crash, {Outbox::head(fault.facts)}) == Outbox::Outcome::sent &&
        send_stack(sampler, fault.frame, {tid, 0, kDeepestCrashStack})) {
      return;
    }
    sleep_ns(kPollNs);  // the ring is full
  }
}

bool wait_until(const std::atomic<bool>& condition, uint64_t deadline_ns) {
  while (!condition && read_clock(CLOCK_MONOTONIC) < deadline_ns) sleep_ns(kPollNs);
  return condition;
}

// The log's own threads do the writing.
void wait_for_log(uint64_t longest_ns) {
  const uint64_t deadline_ns = read_clock(CLOCK_MONOTONIC) + std::min(longest_ns, uint64_t{kLongestLogWaitNs});
  while (xlog::g_unwritten_lines != 0 && read_clock(CLOCK_MONOTONIC) < deadline_ns) sleep_ns(kPollNs);
}

}  // namespace

void record_crash(Sampler& sampler, RunEnd& run_end, const Frame& caller) {
  if (run_end.has_crashed.exchange(true) || !run_end.claim(RunEnd::Cause::crash)) return;
  // The JVM is about to replace our fault handler, and would take a failed read for a second crash.
  sampler.running = false;
  sampler.has_crashed = true;
  const bool kernel_can_read = unwind::read_word(ProcessMemory::through_kernel(), caller.sp).has_value();
  if (kernel_can_read) sampler.reads_through_kernel = true;
  const uint64_t faults = kFaultSignals;
  uint64_t mask = 0;
  system_call(SYS_rt_sigprocmask, SIG_UNBLOCK, &faults, &mask, 8);
  send_crash(sampler, caller);
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, 0, 8);
  sampler.reads_through_kernel = true;

  // The recording is closed while the JVM writes its log, in case an -XX:OnError command kills the process.
  run_end.stop_is_wanted = true;
  sampler.outbox.wake_reader();
}

void report_crash(RunEnd& run_end) {
  const uint64_t now = read_clock(CLOCK_MONOTONIC);
  const uint64_t deadline = now + run_end.crash_wait_ns;
  if (run_end.report_is_begun.exchange(true)) {
    wait_until(run_end.report_is_done, deadline);
    return;
  }
  const bool has_recording = run_end.cause == RunEnd::Cause::crash;
  // If the writer is stuck, the report uses what is on disk already.
  if (has_recording) wait_until(run_end.recording_is_closed, now + run_end.crash_wait_ns / 8);
  wait_for_log(run_end.crash_wait_ns / 8);
  const CrashCommands& commands = *run_end.commands;
  run_child((has_recording ? commands.report_crash : commands.annotate_log).command(), deadline);
  run_end.report_is_done = true;
}

}  // namespace hotseam::agent
