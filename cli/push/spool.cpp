#include "cli/push/spool.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <random>

#include "base/figures.hpp"
#include "base/file.hpp"
#include "base/file_lock.hpp"
#include "base/own_files.hpp"
#include "cli/push/receiver.hpp"
#include "log/log.hpp"

namespace hotseam::cli {
namespace {

constexpr std::string_view kRequestEnding = ".otlp.gz";
// The agent ends a sender that takes much longer, and would not learn what it had done.
constexpr std::chrono::minutes kLongestTry{5};

// In a shared folder such as /tmp, another user could have made it, to read our profiles or have us send theirs.
Status check_own_folder(const std::string& folder) {
  const UniqueFd fd(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (!fd) return system_error("cannot open the spool " + quote(folder));
  if (!is_own_folder(folder))
    return Error{"the spool " + quote(folder) + " is another user's; remove it, or be that user"};
  return kOk;
}

std::vector<std::string> waiting_in(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (name.ends_with(kRequestEnding) && name.find_first_not_of("0123456789-") == name.size() - kRequestEnding.size())
      paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

void drop_oldest(const std::string& folder, uint64_t most_bytes, size_t newest_to_keep) {
  const std::vector<std::string> paths = waiting_in(folder);
  uint64_t total = 0;
  uint64_t dropped = 0;
  for (size_t newer = 0; newer < paths.size(); ++newer) {
    const std::string& path = paths[paths.size() - 1 - newer];
    struct stat status {};
    if (stat(path.c_str(), &status) == 0) total += status.st_size;
    if (total > most_bytes && newer >= newest_to_keep && unlink(path.c_str()) == 0) ++dropped;
  }
  if (dropped == 0) return;
  log::warning(
      fmt::format("the spool {} has reached {}, so its oldest {} will not be sent; raise spool=, or send "
                  "those periods' recordings with hotseam push",
                  quote(folder), format_size(most_bytes), format_count(dropped, "request")));
}

// False if it stays in the spool.
bool settle(const Answer& answer, const std::string& url, PushState& state) {
  if (answer.kind == Answer::Kind::try_later) {
    if (++state.failures == 1) {
      log::warning("cannot send to " + url + ": " + answer.reason + ". The profiles wait on disk, and are sent later");
    }
    state.wait_ms = wait_before_retry_ms(state.failures, answer);
    state.asked_wait_ms = answer.asked_wait_ms;
    return false;
  }
  if (std::exchange(state.failures, 0) != 0) log::warning(url + " answers again");
  if (answer.kind != Answer::Kind::refused) return true;
  ++state.refused;
  if (std::exchange(state.last_refusal, answer.status) != answer.status) {
    log::warning(
        url + " refused a profile: " + answer.reason +
        ". It is not sent again, and more such refusals are only counted; hotseam push can send the recordings");
  }
  return true;
}

}  // namespace

Status add_to_spool(const std::string& folder, const std::vector<std::string>& requests, uint64_t most_bytes) {
  mkdir(folder.c_str(), 0700);
  if (Status own = check_own_folder(folder); !own) return own;
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  // Containers that share the folder may have the same pid.
  const uint32_t ours = std::random_device()();
  const auto path_of = [&](size_t part) {
    return fmt::format("{}/{:020}-{}-{:06}{}", folder, now.count(), ours, part, kRequestEnding);
  };
  for (size_t part = 0; part < requests.size(); ++part) {
    if (Status written = replace_file(path_of(part), requests[part]); !written) {
      // Another try would add them a second time.
      while (part > 0) unlink(path_of(--part).c_str());
      return written;
    }
  }
  if (most_bytes != 0) drop_oldest(folder, most_bytes, requests.size());
  return kOk;
}

void send_spools(const std::vector<std::string>& folders, const std::string& url, PushState& state) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestTry;
  const auto postpone = [&](const Error& error) { settle({Answer::Kind::try_later, error.message}, url, state); };
  Result<Receiver> receiver = Receiver::open(url);
  if (!receiver) return postpone(receiver.error());
  for (const std::string& folder : folders) {
    if (!id_of(folder)) continue;
    if (const Status own = check_own_folder(folder); !own) return postpone(own.error());
    for (std::vector<std::string> paths; !(paths = waiting_in(folder)).empty();) {
      for (const std::string& path : paths) {
        if (std::chrono::steady_clock::now() > deadline) return postpone({"it takes them more slowly than they come"});
        // Another JVM's sender may be at work on it. A lock on the folder would not reach other hosts.
        const UniqueFd turn = open_to_lock(path);
        flock(turn.get(), LOCK_EX);
        const Result<std::string> request = read_file(path);
        if (!request && id_of(path)) return postpone(request.error());
        if (request && !settle(receiver->post(*request), url, state)) return;
        if (unlink(path.c_str()) != 0 && errno != ENOENT) return postpone(system_error("cannot delete " + quote(path)));
      }
    }
  }
  state.failures = 0;
}

}  // namespace hotseam::cli
