#include "agent/record/thread_state.hpp"

#include <fcntl.h>
#include <jvmti.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "agent/signal/messages.hpp"
#include "base/file.hpp"
#include "unwind/arch.hpp"

namespace hotseam::agent {
namespace {

// Older headers lack these two.
constexpr long kIoUringEnter = 426;
constexpr long kEpollPwait2 = 441;
constexpr auto kInputAndOutput = std::to_array<long>(
    {SYS_read,       SYS_readv,        SYS_pread64,  SYS_preadv,   SYS_write,    SYS_writev,      SYS_pwrite64,
     SYS_pwritev,    SYS_recvfrom,     SYS_recvmsg,  SYS_recvmmsg, SYS_sendto,   SYS_sendmsg,     SYS_sendmmsg,
     SYS_accept,     SYS_accept4,      SYS_connect,  SYS_ppoll,    SYS_pselect6, SYS_epoll_pwait, kEpollPwait2,
     SYS_fsync,      SYS_fdatasync,    SYS_msync,    SYS_sendfile, SYS_splice,   SYS_openat,      SYS_close,
     SYS_getdents64, SYS_io_getevents, kIoUringEnter});

// All zeros if it cannot be read.
std::array<char, 256> read_line_about(int tid, const char* name) {
  const UniqueFd file(open(("/proc/self/task/" + std::to_string(tid) + name).c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 256> line{};
  if (!file || read(file.get(), line.data(), line.size() - 1) <= 0) return {};
  return line;
}

// This can be read where the system call cannot: under gVisor, and in a process with file capabilities.
bool is_runnable(int tid) {
  const std::array<char, 256> line = read_line_about(tid, "/stat");
  const std::string_view text = line.data();
  const size_t end_of_name = text.rfind(')');
  return end_of_name != std::string_view::npos && text.substr(end_of_name).starts_with(") R");
}

}  // namespace

uint64_t read_run_delay_ns(int tid) {
  std::array<char, 256> line = read_line_about(tid, "/schedstat");
  char* after_cpu_time = nullptr;
  std::strtoull(line.data(), &after_cpu_time, 10);
  return std::strtoull(after_cpu_time, nullptr, 10);
}

KernelState read_kernel_state(int tid) {
  std::array<char, 256> line = read_line_about(tid, "/syscall");
  if (line[0] == 0) return {is_runnable(tid) ? KernelState::Kind::running : KernelState::Kind::unknown};
  if (line[0] == 'r') return {KernelState::Kind::running};
  // The call's number, its arguments if there is one, sp and pc.
  char* at = line.data();
  KernelState state{KernelState::Kind::blocked, std::strtol(at, &at, 10)};
  for (const char* before = nullptr; *at == ' ' && at != before;) {
    before = at;
    state.sp = std::exchange(state.pc, std::strtoull(at, &at, 16));
  }
  return state;
}

std::string_view state_label(const KernelState& state, uint32_t java_status) {
  if ((java_status & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) != 0) return kMonitorState;
  if ((java_status & JVMTI_THREAD_STATE_SLEEPING) != 0) return kSleepingState;
  if ((java_status & JVMTI_THREAD_STATE_PARKED) != 0) return kParkedState;
  if ((java_status & JVMTI_THREAD_STATE_IN_OBJECT_WAIT) != 0) return kWaitingState;
  if (state.kind == KernelState::Kind::unknown) return "not running";
  if (state.call == SYS_futex) return kNativeWaitState;
  if (state.call == SYS_nanosleep || state.call == SYS_clock_nanosleep) return kSleepingState;
  const bool is_io =
      std::ranges::count(kInputAndOutput, state.call) + std::ranges::count(unwind::kOlderInputCalls, state.call) != 0;
  return is_io ? kIoState : "in the kernel";
}

std::string message_without_stack(uint32_t tid, std::string_view label) {
  const MeasuredMessage measured;
  const SampleMessage sample{.tid = tid,
                             .end = WalkEnd::not_sampled,
                             .event = Event::wall,
                             .details_size = static_cast<uint32_t>(sizeof measured + label.size())};
  std::string message(reinterpret_cast<const char*>(&sample), sizeof sample);
  return message.append(reinterpret_cast<const char*>(&measured), sizeof measured).append(label);
}

}  // namespace hotseam::agent
