#include "agent/clocks/perf_event.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "agent/clocks/seccomp_probe.hpp"
#include "agent/signal/kernel_chain.hpp"
#include "base/text.hpp"
#include "base/thread_id.hpp"

namespace hotseam::agent {
namespace {

// Looks at several lines, since the first may be offsets that really are 0.
bool kernel_addresses_are_shown() {
  const UniqueFd file(open("/proc/kallsyms", O_RDONLY | O_CLOEXEC));
  std::string start(4096, '\0');
  start.resize(std::max<ssize_t>(read(file.get(), start.data(), start.size()), 0));
  const std::vector<std::string_view> lines = split(start, '\n');
  return std::any_of(lines.begin(), lines.end(),
                     [](std::string_view line) { return line.find_first_not_of('0') < line.find(' '); });
}

Error refusal_of(const PerfEventKind& kind) {
  const int error = errno;
  const std::string cause = system_error("cannot count " + quote(kind.name)).message;
  if (error == EACCES || error == EPERM) {
    return Error{cause + "; set kernel.perf_event_paranoid to " + (kind.happens_in_kernel ? "1" : "2") +
                 " or less, and in a container allow perf_event_open (CAP_PERFMON)"};
  }
  if (kind.type != PERF_TYPE_SOFTWARE &&
      (error == ENOENT || error == EOPNOTSUPP || error == ENODEV || error == EINVAL)) {
    return Error{"cannot count " + quote(kind.name) +
                 ": this machine has no such hardware counter, as is usual in a virtual one; give it a virtual PMU, "
                 "or use 'event=cpu' or a software event such as 'page-faults'"};
  }
  return Error{cause + "; use 'event=cpu', which can do without perf events"};
}

}  // namespace

UniqueFd open_perf_event(const PerfRequest& request, int tid) {
  if (!perf_event_open_is_harmless()) {
    errno = EPERM;
    return {};
  }
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = request.kind->type;
  attributes.config = request.kind->config;
  // A signal wakes a thread that has just gone to sleep, which causes another context switch. With a period of 1, that
  // would repeat for ever.
  attributes.sample_period = std::max<uint64_t>(request.period, request.kind->happens_in_kernel ? 2 : 1);
  attributes.disabled = 1;
  attributes.exclude_kernel = request.user_mode_only ? 1 : 0;
  if (request.with_kernel_frames) {
    attributes.sample_type = PERF_SAMPLE_CALLCHAIN;
    attributes.exclude_callchain_user = 1;
    attributes.write_backward = 1;
  }
  if (request.signal == 0) {
    attributes.disabled = 0;
    attributes.exclude_user = 1;
    attributes.sample_type |= PERF_SAMPLE_REGS_USER;
    attributes.sample_regs_user = unwind::kPerfRegisters;
  }
  UniqueFd fd(static_cast<int>(syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC)));
  if (request.signal == 0) return fd;
  const f_owner_ex owner{F_OWNER_TID, tid};
  const bool signals = fd && fcntl(fd.get(), F_SETOWN_EX, &owner) == 0 &&
                       fcntl(fd.get(), F_SETSIG, request.signal) == 0 && fcntl(fd.get(), F_SETFL, O_ASYNC) == 0;
  return signals ? std::move(fd) : UniqueFd();
}

// Descriptors are handed out lowest first, so a high one means that many are in use. The agent takes only the lowest
// eighth.
bool may_keep(int fd) {
  rlimit limit{};
  return fd < kHighestPerfFd && getrlimit(RLIMIT_NOFILE, &limit) == 0 && static_cast<rlim_t>(fd) < limit.rlim_cur / 8;
}

unwind::Address map_perf_ring(int fd) {
  void* ring = mmap(nullptr, perf_ring_size(), PROT_READ, MAP_SHARED, fd, 0);
  return ring == MAP_FAILED ? 0 : reinterpret_cast<unwind::Address>(ring);
}

void close_perf_event(std::atomic<int>& fd, std::atomic<unwind::Address>& ring) {
  // A forked child may hold the event open. If the call fails, the application has closed our descriptor, and the
  // number may be one of its own by now.
  const int number = fd.exchange(-1);
  if (number >= 0 && ioctl(number, PERF_EVENT_IOC_DISABLE, 0) == 0) close(number);
  if (const unwind::Address pages = ring.exchange(0)) munmap(reinterpret_cast<void*>(pages), perf_ring_size());
}

Result<PerfRequest> choose_named_event(std::string_view name, uint64_t period, bool user_mode_only, int signal) {
  const PerfEventKind* kind = find_perf_event(name);
  if (kind == nullptr) {
    return Error{quote(name) + " is no perf event; use one of " + perf_event_names(), Error::Kind::mistaken_option};
  }
  if (user_mode_only && kind->happens_in_kernel) {
    return Error{quote(name) + " happen in the kernel, so with 'alluser' there would be none; remove that option",
                 Error::Kind::mistaken_option};
  }
  PerfRequest request{kind, period != 0 ? period : kind->default_period, signal, user_mode_only};
  if (open_perf_event(request, own_tid())) return request;
  request.user_mode_only = true;
  if (!kind->happens_in_kernel && open_perf_event(request, own_tid())) return request;
  return refusal_of(*kind);
}

std::string obstacle_to_kernel_frames(PerfRequest request) {
  if (!kernel_addresses_are_shown()) return "/proc/kallsyms hides its addresses; set kernel.kptr_restrict to 0";
  request.with_kernel_frames = true;
  return open_perf_event(request, own_tid()) ? "" : system_error("the kernel refuses call chains").message;
}

}  // namespace hotseam::agent
