// seccomp_launcher allow|errno|trap|kill COMMAND...: runs it under a filter that answers perf_event_open so.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string_view>

int main(int count, char** words) {
  if (count < 3) return 2;
  const std::string_view name = words[1];
  uint32_t answer = SECCOMP_RET_ALLOW;
  if (name == "errno") answer = SECCOMP_RET_ERRNO | EPERM;
  if (name == "trap") answer = SECCOMP_RET_TRAP;
  if (name == "kill") answer = SECCOMP_RET_KILL_PROCESS;
  std::array<sock_filter, 4> filter{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                     BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                                     BPF_STMT(BPF_RET | BPF_K, answer), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog program{filter.size(), filter.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0) {
    execvp(words[2], words + 2);
  }
  std::perror("seccomp_launcher");
  return 2;
}
