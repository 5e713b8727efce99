#include "cli/convert/memory_watch.hpp"

#include <fcntl.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <thread>

#include "base/cgroup_memory.hpp"
#include "base/figures.hpp"
#include "base/file.hpp"
#include "base/own_thread.hpp"
#include "base/units.hpp"
#include "log/log.hpp"

namespace hotseam::cli {
namespace {

// It is for the JVM's own growth, and for ours while the watch waits for a processor.
constexpr uint64_t kRoomToLeave = 16 * kMebibyte;

// Gives how long it is safe to wait.
std::chrono::milliseconds exit_if_short(const CgroupMemory& memory) {
  constexpr uint64_t kFastestGrowthPerMs = 4 * kMebibyte;
  const uint64_t room = memory.room();
  if (room >= kRoomToLeave)
    return std::chrono::milliseconds(std::clamp<uint64_t>((room - kRoomToLeave) / kFastestGrowthPerMs, 1, 100));
  log::error("stopped with under " + format_size(kRoomToLeave) +
             " left below the memory limit of this container or service, at which the kernel could kill a JVM; raise "
             "the limit, or convert the recording elsewhere");
  _exit(1);
}

void start_watch() {
  // If the watch is too late, or the whole machine is short, the kernel is to choose this process.
  write_all(open_file("/proc/self/oom_score_adj", O_WRONLY).get(), "1000");
  const Result<std::string> groups = read_file("/proc/self/cgroup");
  struct sysinfo machine {};
  sysinfo(&machine);
  const CgroupMemory memory(groups ? *groups : "", "/sys/fs/cgroup", machine.freeswap != 0);
  if (!memory.is_limited()) return;
  exit_if_short(memory);
  std::ignore = start_own_thread("memory watch", 0, [memory] {
    try {
      for (;;) std::this_thread::sleep_for(exit_if_short(memory));
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the conversion meets it too, and reports it
    }
  });
}

}  // namespace

void watch_memory_limit() {
  static std::once_flag started;
  std::call_once(started, start_watch);
}

}  // namespace hotseam::cli
