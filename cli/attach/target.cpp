#include "cli/attach/target.hpp"

#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <stdexcept>

#include "base/agent_reply.hpp"
#include "base/text.hpp"

namespace hotseam::cli {
namespace {

UniqueFd failing_with(int error) {
  errno = error;
  return {};
}

void push_parts(std::vector<std::string>& pending, std::string_view path) {
  const std::vector<std::string_view> parts = split(path, '/');
  pending.insert(pending.end(), parts.rbegin(), parts.rend());
}

// A user namespace may forbid setgroups, and then there is nothing to gain by it.
bool set_groups(const std::vector<gid_t>& groups) {
  return setgroups(groups.size(), groups.data()) == 0 || errno == EPERM;
}

Credentials own_credentials() {
  Credentials own{geteuid(), getegid(), std::vector<gid_t>(getgroups(0, nullptr))};
  own.groups.resize(std::max(getgroups(static_cast<int>(own.groups.size()), own.groups.data()), 0));
  return own;
}

}  // namespace

struct stat stat_of(const UniqueFd& fd) {
  struct stat status {};
  if (fd) fstat(fd.get(), &status);
  return status;
}

std::string random_name() {
  std::string bytes(8, '\0');
  if (getrandom(bytes.data(), bytes.size(), 0) < 0) throw std::runtime_error(system_error("getrandom").message);
  return hex_of_bytes(bytes);
}

std::string new_exchange_path(std::string_view ending) {
  return std::string(kExchangePrefix) + random_name() + std::string(ending);
}

UniqueFd resolve_in(const UniqueFd& root, std::string_view path, std::optional<uid_t> distrusted) {
  constexpr int kMostLinks = 40;
  std::vector<UniqueFd> trail;
  trail.emplace_back(fcntl(root.get(), F_DUPFD_CLOEXEC, 0));
  std::vector<std::string> pending;
  push_parts(pending, path);
  for (int links = 0; !pending.empty();) {
    const std::string part = std::move(pending.back());
    pending.pop_back();
    if (!S_ISDIR(stat_of(trail.back()).st_mode)) return failing_with(ENOTDIR);
    if (part == ".." && trail.size() > 1) trail.pop_back();
    if (part.empty() || part == "." || part == "..") continue;

    UniqueFd next(openat(trail.back().get(), part.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
    if (!next) return {};
    const struct stat status = stat_of(next);
    if (!S_ISLNK(status.st_mode)) {
      trail.push_back(std::move(next));
      continue;
    }
    const bool is_trusted = status.st_uid != distrusted && (status.st_uid == 0 || status.st_uid == geteuid());
    if (++links > kMostLinks || (distrusted && !is_trusted)) return failing_with(ELOOP);
    std::array<char, PATH_MAX> text{};
    if (readlinkat(next.get(), "", text.data(), text.size() - 1) <= 0) return {};
    if (text[0] == '/') trail.resize(1);
    push_parts(pending, text.data());
  }
  return std::move(trail.back());
}

// Only the effective ids change, so that the user can neither trace nor signal us.
ActingAs::ActingAs(const Credentials& credentials) {
  if (geteuid() != 0) return;
  own_ = own_credentials();
  if (!set_groups(credentials.groups) || setegid(credentials.group) != 0 || seteuid(credentials.user) != 0) {
    throw std::runtime_error(system_error("cannot act as user " + std::to_string(credentials.user)).message +
                             "; that takes CAP_SETUID and CAP_SETGID");
  }
}

ActingAs::~ActingAs() {
  const int error = errno;
  if (own_ && (seteuid(own_->user) != 0 || setegid(own_->group) != 0 || !set_groups(own_->groups))) std::terminate();
  errno = error;
}

Result<PlacedFile> PlacedFile::create(const Credentials& owner, UniqueFd folder, const std::string& folder_path,
                                      const std::string& name, std::string_view bytes) {
  PlacedFile file;
  file.owner_ = owner;
  file.path_ = folder_path + "/" + name;
  const ActingAs user(owner);
  if (folder) file.fd_ = UniqueFd(openat(folder.get(), name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (file.fd_) file.folder_ = std::move(folder);
  if (file.fd_ && fchmod(file.fd_.get(), 0600) == 0 && write_all(file.fd_.get(), bytes)) return file;
  return system_error("cannot write in the JVM's " + folder_path);
}

PlacedFile::~PlacedFile() {
  if (!folder_) return;
  try {
    const ActingAs user(owner_);
    unlinkat(folder_.get(), std::string(base_name(path_)).c_str(), 0);
  } catch (const std::exception&) {
    // The file stays. We have been that user before, so this is not to be expected.
  }
}

void PlacedFile::try_rename(const std::string& name) {
  const ActingAs user(owner_);
  const std::string old_name(base_name(path_));
  if (renameat2(folder_.get(), old_name.c_str(), folder_.get(), name.c_str(), RENAME_NOREPLACE) == 0) {
    path_ = folder_of(path_) + "/" + name;
  }
}

Result<Target> Target::open(Process process) {
  std::optional<ProcessStatus> status = process.status();
  const std::string label = process.label();
  if (!status) return Error{label + " has ended"};
  const uid_t user = status->credentials.user;
  if (geteuid() != 0 && geteuid() != user) {
    return Error{label + " belongs to user " + std::to_string(user) + "; run hotseam as that user or root"};
  }
  Result<std::vector<MappedPath>> files = process.mapped_files();
  if (!files) return files.error();
  const auto runs = [&](std::string_view start) {
    return std::find_if(files->begin(), files->end(), [&](const MappedPath& file) {
      return file.is_code && base_name(file.path).starts_with(start);
    });
  };
  if (runs("libj9vm") != files->end()) return Error{label + " is an OpenJ9 JVM; hotseam works with HotSpot only"};
  if (runs("libjvm.so") == files->end()) {
    return Error{label + " (" + quote(status->name) + ") is not a JVM: it has not loaded libjvm.so; jps or ps lists " +
                 "the JVMs"};
  }

  Target target(std::move(process), std::move(*status));
  target.libjvm_ = *runs("libjvm.so");
  target.mapped_files_ = std::move(*files);
  target.mounts_ = UniqueFd(::open(target.process_.path_of("ns/mnt").c_str(), O_RDONLY | O_CLOEXEC));
  target.root_ = UniqueFd(::open(target.process_.path_of("root").c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!target.root_) return Error{system_error("cannot reach the files of " + label).message + "; run hotseam as root"};
  target.shares_our_files_ = target.process_.shares_our_files();
  target.is_foreign_ = geteuid() != user || !target.shares_our_files_;
  return target;
}

UniqueFd Target::find(std::string_view path) const {
  const ActingAs user(credentials());
  return resolve_in(root_, path);
}

UniqueFd Target::open_file(std::string_view path) const {
  const ActingAs user(credentials());
  const UniqueFd found = resolve_in(root_, path);
  if (!found) return {};
  // Merely to open a device may have an effect.
  if (!S_ISREG(stat_of(found).st_mode)) return failing_with(EINVAL);
  return UniqueFd(::open(path_through(found).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

Result<PlacedFile> Target::place(const std::string& path, std::string_view bytes) const {
  const std::string folder = folder_of(path);
  return PlacedFile::create(credentials(), find(folder), folder, std::string(base_name(path)), bytes);
}

Result<PlacedFile> Target::place_exchange_file(std::string_view ending, std::string_view bytes) const {
  Result<PlacedFile> file = place(new_exchange_path(ending), bytes);
  if (file) return file;
  return Error{file.error().message + ". A JVM can be attached to only through its /tmp; give it one that it can " +
               "write (docker run --tmpfs /tmp), or launch it with the agent"};
}

bool Target::move_exchange_file(const std::string& path, const std::string& new_path) const {
  const UniqueFd folder = find("/tmp");
  if (!folder || !is_exchange_file(path)) return false;
  const ActingAs user(credentials());
  const std::string name(base_name(path));
  if (new_path.empty()) return unlinkat(folder.get(), name.c_str(), 0) == 0;
  return renameat(folder.get(), name.c_str(), folder.get(), std::string(base_name(new_path)).c_str()) == 0;
}

Result<bool> Target::enter_root() const {
  if (shares_our_files_) return true;
  const uid_t own = geteuid();
  // In a user namespace of its own, anybody may change root. One who cannot has no rights beyond the JVM's anyway.
  if ((own == 0 || unshare(CLONE_NEWUSER) == 0) && fchdir(root_.get()) == 0 && chroot(".") == 0) return true;
  if (own != credentials().user) return system_error("cannot enter the JVM's root folder");
  return false;
}

Status Target::become_user() const {
  const auto& [user, group, groups] = credentials();
  const bool is_root = geteuid() == 0;
  close(root_.get());
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> none{};
  const bool is_user =
      !is_root || (set_groups(groups) && setresgid(group, group, group) == 0 && setresuid(user, user, user) == 0);
  if (!is_user || syscall(SYS_capset, &header, none.data()) != 0 || prctl(PR_SET_DUMPABLE, 0) != 0 || chdir("/") != 0) {
    return system_error("cannot become user " + std::to_string(user));
  }
  return kOk;
}

}  // namespace hotseam::cli
