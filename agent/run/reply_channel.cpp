#include "agent/run/reply_channel.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/run/lifecycle.hpp"
#include "base/file.hpp"
#include "base/text.hpp"

namespace hotseam::agent {
namespace {

// The JVM has checked who is asking, but any user can create files in /tmp.
bool is_own_request(const struct stat& status) {
  return S_ISREG(status.st_mode) && status.st_uid == geteuid() && (status.st_mode & 077) == 0 && status.st_nlink == 1 &&
         static_cast<size_t>(status.st_size) <= kLongestRequest;
}

AgentReply reply_to(JavaVM* vm, std::string_view command) {
  if (command == kAwaitCommand) {
    await_ending_run();
    command = "status";
  }
  const Result<std::string> answer = execute(vm, command);
  return {static_cast<bool>(answer), answer ? *answer : answer.error().message, current_run()};
}

}  // namespace

Status serve_request(JavaVM* vm, const std::string& path) {
  const Error foreign{quote(path) + " is not a request of this user's hotseam command, and is ignored"};
  if (!is_exchange_file(path)) return foreign;
  const UniqueFd fd = open_file(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
  struct stat status {};
  if (!fd || fstat(fd.get(), &status) != 0) return system_error("cannot open the request " + quote(path));
  if (!is_own_request(status)) return foreign;
  std::string command(status.st_size, '\0');
  if (pread(fd.get(), command.data(), command.size(), 0) != status.st_size) return foreign;
  // Here, so that a command line that is killed while it waits leaves nothing behind.
  unlink(path.c_str());

  if (write_all(fd.get(), reply_to(vm, command).encode())) return kOk;
  return system_error("cannot reply in " + quote(path));
}

}  // namespace hotseam::agent
