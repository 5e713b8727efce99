#include "agent/record/thread_state.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>

#include "base/file.hpp"

namespace hotseam::agent {
namespace {

// As in a java with file capabilities, and under gVisor.
BOOST_AUTO_TEST_CASE(a_running_thread_is_known_where_its_system_call_cannot_be_read) {
  const pid_t child = fork();
  if (child == 0) {
    constexpr uid_t kNobody = 65534;
    if (geteuid() == 0 && setuid(kNobody) != 0) _exit(1);
    prctl(PR_SET_DUMPABLE, 0);
    prctl(PR_SET_NAME, "a) S (b");
    if (read_file("/proc/thread-self/syscall")) _exit(2);
    _exit(read_kernel_state(getpid()).kind == KernelState::Kind::running ? 0 : 3);
  }
  int status = -1;
  waitpid(child, &status, 0);
  BOOST_TEST(status == 0);
}

}  // namespace
}  // namespace hotseam::agent
