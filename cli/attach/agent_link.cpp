#include "cli/attach/agent_link.hpp"

#include <sys/statvfs.h>

#include <algorithm>

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "cli/attach/listener.hpp"
#include "cli/flags/agent_options.hpp"

namespace hotseam::cli {
namespace {

bool allows_code(const UniqueFd& file) {
  struct statvfs system {};
  return fstatvfs(file.get(), &system) == 0 && (system.f_flag & ST_NOEXEC) == 0;
}

bool is_private_copy(const Target& target, const std::string& path, std::string_view bytes) {
  const UniqueFd file = target.open_file(path);
  const struct stat status = stat_of(file);
  if (!file || status.st_uid != target.credentials().user || (status.st_mode & 077) != 0) return false;
  const Result<std::string> found = read_file(path_through(file), bytes.size());
  return found && *found == bytes;
}

// One for each user and build. It stays, since the symbols of the agent's own frames come from it.
Result<std::string> copy_into(const Target& target, const std::string& folder, std::string_view bytes) {
  const UniqueFd found = target.find(folder);
  if (found && !allows_code(found)) return Error{"the JVM's " + folder + " is mounted noexec"};
  const std::string name = "libhotseam-" + std::to_string(target.credentials().user) + "-" + hex(crc32(bytes)) + ".so";
  const std::string usual = folder + "/" + name;
  if (is_private_copy(target, usual, bytes)) return usual;
  Result<PlacedFile> copy = target.place(folder + "/libhotseam-" + random_name() + ".so", bytes);
  if (!copy) return copy.error();
  copy->try_rename(name);
  if (copy->path() != usual && is_private_copy(target, usual, bytes)) return usual;
  copy->keep();
  return copy->path();
}

Result<std::string> provide_library(const Target& target) {
  Result<std::string> own = find_companion("libhotseam.so");
  if (!own) return own;
  const UniqueFd seen = target.open_file(*own);
  if (seen && is_same_inode(path_through(seen), *own) && allows_code(seen)) return own;

  const Result<std::string> bytes = read_file(*own);
  if (!bytes) return bytes.error();
  std::string reasons;
  for (const char* folder : {"/tmp", "/var/tmp", "/dev/shm"}) {
    Result<std::string> copy = copy_into(target, folder, *bytes);
    if (copy) return copy;
    reasons += (reasons.empty() ? "" : "; ") + copy.error().message;
  }
  return Error{"the JVM cannot load " + quote(*own) + ", and has no place for a copy (" + reasons +
               "). Mount the library there under that path, or give the JVM a /tmp that allows exec"};
}

Error no_acknowledgement(const Target& target, const std::string& library, std::string response) {
  const std::string jvm = "the JVM in " + target.process().label();
  if (!target.process().status()) return Error{jvm + " has ended"};
  if (response.empty()) {
    return Error{jvm + " hung up: it is ending, or does not take this user and group; run hotseam as the JVM's"};
  }
  if (response.find("EnableDynamicAgentLoading") != std::string::npos) {
    return Error{jvm + " loads no agents while it runs; launch it with -XX:+EnableDynamicAgentLoading, or with the " +
                 "agent"};
  }
  std::replace(response.begin(), response.end(), '\n', ' ');
  return Error{"the agent " + quote(library) + " did not answer; " + jvm + " said " + quote(trim(response)) +
               ". See its standard error. It may lack the glibc that the agent needs, or hold an older agent"};
}

}  // namespace

AgentLink::AgentLink(const Target& target) : target_(target) {
  for (const MappedPath& file : target.mapped_files()) {
    const std::string_view name = base_name(file.path);
    if (!file.is_code || name.find("hotseam") == std::string::npos || name.find(".so") == std::string::npos) continue;
    // The loader knows a removed library by its name. Another user's file must not be offered under that name.
    const uid_t owner = file.is_deleted ? stat_of(target.find(file.path)).st_uid : 0;
    if (owner == 0 || owner == target.credentials().user) libraries_.push_back(file.path);
  }
}

Result<AgentReply> AgentLink::send(std::string_view command) {
  for (size_t i = 0;; ++i) {
    // What can fail on our side does so before the JVM is signalled.
    const Result<PlacedFile> request = target_.place_exchange_file(".request", command);
    if (!request) return request.error();
    const Result<std::string> library = is_loaded() ? libraries_[i] : provide_library(target_);
    if (!library) return library.error();
    const Result<UniqueFd> connection = connect_to_listener(target_);
    if (!connection) return connection.error();
    const Result<std::string> response =
        load_agent(*connection, *library, std::string(kRequestOption) + request->path());
    if (!response) return response.error();

    const Result<std::string> bytes = read_file(path_through(request->fd()), 2 * kLongestRequest);
    std::optional<AgentReply> reply = bytes ? AgentReply::decode(*bytes) : std::nullopt;
    if (reply && reply->succeeded) {
      libraries_ = {*library};
      return std::move(*reply);
    }
    // A copy that was once refused stays mapped.
    if (i + 1 < libraries_.size() && (!reply || reply->text.starts_with("another copy"))) continue;
    return reply ? Error{reply->text} : no_acknowledgement(target_, *library, *response);
  }
}

}  // namespace hotseam::cli
