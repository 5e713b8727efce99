#include "cli/attach/process.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <map>

#include "base/text.hpp"

namespace hotseam::cli {
namespace {

std::vector<uint64_t> numbers_in(std::string_view text, int base = 10) {
  std::vector<uint64_t> numbers;
  for (uint64_t number = 0; !(text = trim(text)).empty();) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
    if (error != std::errc{}) return {};
    numbers.push_back(number);
    text.remove_prefix(end - text.data());
  }
  return numbers;
}

}  // namespace

std::optional<ProcessStatus> parse_status(std::string_view text) {
  std::map<std::string_view, std::string_view> fields;
  for (const std::string_view line : split(text, '\n')) {
    const size_t colon = line.find(':');
    if (colon != std::string_view::npos) fields[line.substr(0, colon)] = trim(line.substr(colon + 1));
  }
  const std::vector<uint64_t> process = numbers_in(fields["Tgid"]);
  const std::vector<uint64_t> nested = numbers_in(fields["NStgid"]);
  const std::vector<uint64_t> users = numbers_in(fields["Uid"]);
  const std::vector<uint64_t> groups = numbers_in(fields["Gid"]);
  const std::vector<uint64_t> further = numbers_in(fields["Groups"]);
  const std::vector<uint64_t> caught = numbers_in(fields["SigCgt"], 16);
  if (process.empty() || users.size() < 2 || groups.size() < 2 || fields["State"].empty()) {
    return std::nullopt;
  }
  return ProcessStatus{std::string(fields["Name"]),
                       fields["State"][0],
                       static_cast<pid_t>(process[0]),
                       static_cast<pid_t>(nested.empty() ? process[0] : nested.back()),
                       {static_cast<uid_t>(users[1]), static_cast<gid_t>(groups[1]), {further.begin(), further.end()}},
                       caught.empty() ? std::nullopt : std::optional(caught[0])};
}

std::vector<MappedPath> parse_maps(std::string_view text) {
  constexpr std::string_view kDeleted = " (deleted)";
  std::vector<MappedPath> files;
  std::map<std::string_view, size_t> places;
  for (const std::string_view line : split(text, '\n')) {
    const size_t slash = line.find(" /");
    if (slash == std::string_view::npos) continue;
    std::string_view path = line.substr(slash + 1);
    const auto [place, is_new] = places.try_emplace(path, files.size());
    const bool is_deleted = path.ends_with(kDeleted);
    if (is_deleted) path.remove_suffix(kDeleted.size());
    if (is_new) files.push_back({std::string(path), false, is_deleted});
    // Before the path, only the permissions can have an x.
    files[place->second].is_code |= line.find('x') < slash;
  }
  return files;
}

Result<Process> Process::open(pid_t pid) {
  const std::string number = std::to_string(pid);
  Process process(pid, UniqueFd(::open(("/proc/" + number).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)));
  const std::optional<ProcessStatus> status = process.folder_ ? process.status() : std::nullopt;
  if (!status) return Error{"no process " + number + " is running; jps or ps lists the JVMs"};
  if (status->process != pid) {
    return Error{number + " is a thread of process " + std::to_string(status->process) + "; give that pid"};
  }
  return process;
}

std::string Process::path_of(std::string_view entry) const {
  return path_through(folder_) + "/" + std::string(entry);
}

std::optional<ProcessStatus> Process::status() const {
  const Result<std::string> text = read_file(path_of("status"));
  std::optional<ProcessStatus> status = text ? parse_status(*text) : std::nullopt;
  if (status && (status->state == 'Z' || status->state == 'X')) return std::nullopt;
  return status;
}

Result<std::vector<MappedPath>> Process::mapped_files() const {
  const Result<std::string> text = read_file(path_of("maps"));
  if (!text) {
    return Error{system_error("cannot look into " + label()).message +
                 "; run hotseam as root, in a container with --cap-add=SYS_PTRACE"};
  }
  std::vector<MappedPath> files = parse_maps(*text);
  // After a chroot, the kernel shows the paths as they are from outside.
  std::string root(4096, '\0');
  root.resize(std::max<ssize_t>(readlink(path_of("root").c_str(), root.data(), root.size()), 0));
  for (MappedPath& file : files) {
    if (root.size() > 1 && file.path.starts_with(root + "/")) file.path.erase(0, root.size());
  }
  return files;
}

std::vector<std::string> Process::thread_names() const {
  std::vector<std::string> names;
  for (const std::string& thread : names_in(path_of("task"))) {
    if (const Result<std::string> name = read_file(path_of("task/" + thread + "/comm")))
      names.emplace_back(trim(*name));
  }
  return names;
}

bool Process::shares_our_files() const {
  return is_same_inode(path_of("ns/mnt"), "/proc/self/ns/mnt") && is_same_inode(path_of("root"), "/");
}

Status Process::send(int signal) const {
  if (syscall(SYS_pidfd_send_signal, folder_.get(), signal, nullptr, 0) == 0) return kOk;
  // Linux before 5.1 lacks the call, and old seccomp profiles deny it.
  if ((errno == ENOSYS || errno == EPERM) && status() && kill(pid_, signal) == 0) return kOk;
  return system_error("cannot signal " + label());
}

bool is_same_inode(const std::string& one, const std::string& other) {
  struct stat first {};
  struct stat second {};
  return stat(one.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

}  // namespace hotseam::cli
