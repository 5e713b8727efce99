#include "agent/run/kin.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "agent/record/file_series.hpp"
#include "agent/signal/thread_clock.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace hotseam::agent {
namespace {

constexpr const char* kCommandAttribute = "user.hotseam.command";

struct Process {
  uint64_t pid, parent, group, session;
  bool has_terminal;
  uint64_t start_unix_ns;
};

std::string proc_file(uint64_t pid, const char* name) {
  const Result<std::string> text = read_file("/proc/" + std::to_string(pid) + "/" + name);
  return text ? *text : "";
}

std::optional<Process> process_of(uint64_t pid) {
  const std::string stat = proc_file(pid, "stat");
  const std::vector<std::string_view> fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), ' ');
  if (fields.size() < 21) return std::nullopt;
  const auto number = [&](size_t index) { return std::strtoull(fields[index].data(), nullptr, 10); };
  // Rounded up, or a file that was written just before the start might seem later.
  const uint64_t since_boot_ns = (number(20) + 1) * (kSecond / sysconf(_SC_CLK_TCK));
  const uint64_t boot_unix_ns = read_clock(CLOCK_REALTIME) - read_clock(CLOCK_BOOTTIME);
  return Process{pid, number(2), number(3), number(4), number(5) != 0, boot_unix_ns + since_boot_ns};
}

bool names_the_agent(std::string_view entry) {
  Dl_info library{};
  return is_jvm_options_variable(entry) && dladdr(reinterpret_cast<void*>(&names_the_agent), &library) != 0 &&
         entry.find(base_name(library.dli_fname)) != std::string_view::npos;
}

bool was_started_with_the_variable(uint64_t pid) {
  const std::string environment = proc_file(pid, "environ");
  const std::vector<std::string_view> entries = split(environment, '\0');
  return std::any_of(entries.begin(), entries.end(), names_the_agent);
}

struct Family {
  Process head;                   // the command that was given the variable
  std::optional<Process> script;  // what gave it, unless that is somebody's shell or a service manager
};

Family family_of(const Process& self) {
  Family family{self};
  while (const std::optional<Process> parent = process_of(family.head.parent)) {
    const bool is_one_job = parent->group == family.head.group;
    const bool is_at_a_prompt = !is_one_job && parent->session == family.head.session && parent->has_terminal;
    if (is_at_a_prompt || !was_started_with_the_variable(parent->pid)) {
      // `hotseam run` gives the variable to one command alone.
      if (is_one_job && std::getenv("HOTSEAM_RUN") == nullptr) family.script = parent;
      break;
    }
    family.head = *parent;
  }
  return family;
}

bool is_spoken_for(const std::string& path, const Family& family, const std::string& command) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return false;
  const UniqueFd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (fd && flock(fd.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return true;
  const uint64_t written_ns = status.st_mtim.tv_sec * kSecond + status.st_mtim.tv_nsec;
  const auto is_written_since = [&](const Process& process) {
    return written_ns >= process.start_unix_ns && written_ns <= read_clock(CLOCK_REALTIME);
  };
  if (is_written_since(family.head)) return true;
  if (!family.script || !is_written_since(*family.script)) return false;
  // A script that runs the same command again wants the same name again.
  std::string signature(command.size(), '\0');
  return getxattr(path.c_str(), kCommandAttribute, signature.data(), signature.size()) < 0 || signature != command;
}

// Empty for a name that is this process's own, or no file's.
std::string shared_path(const std::string& pattern) {
  const Result<std::string> path = expand_name(pattern, 0, time(nullptr));
  return path && !parts_of(pattern).has_pid && !is_device(*path) && !path->starts_with("/proc/") ? *path : "";
}

}  // namespace

bool is_jvm_options_variable(std::string_view entry) {
  return entry.starts_with("JAVA_TOOL_OPTIONS=") || entry.starts_with("JDK_JAVA_OPTIONS=") ||
         entry.starts_with("_JAVA_OPTIONS=");
}

NameClaim::NameClaim(Options& options) {
  const std::optional<Process> self = process_of(getpid());
  if (!self || !was_started_with_the_variable(self->pid)) return;
  const Family family = family_of(*self);
  // A hash, since arguments may hold secrets.
  command_ = hex(std::hash<std::string>()(proc_file(family.head.pid, "cmdline")) | uint64_t{1} << 63);

  std::vector<std::string*> patterns;
  bool is_taken = false;
  if (const std::string output = shared_path(file_pattern(options)); !output.empty()) {
    // A loop replaces no file, unless the user has numbered them. Then any number may be another JVM's.
    const bool loops = FileSeries::is_wanted(options);
    const bool has_numbers = loops && parts_of(options.file).has_number && !parts_of(options.file).has_time;
    is_taken = has_numbers && family.head.pid != self->pid;
    patterns.push_back(&options.file);
    if (!loops || has_numbers) paths_.push_back(recording_path_for(output));
  }
  for (xlog::OutputSpec& log : options.xlog.outputs) {
    const std::string path = log.kind == xlog::OutputSpec::Kind::file ? shared_path(log.file) : "";
    struct stat status {};
    if (path.empty() || (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode))) continue;
    patterns.push_back(&log.file);
    paths_.push_back(path);
  }
  lock_folders();
  for (const std::string& path : paths_) is_taken = is_taken || is_spoken_for(path, family, command_);
  if (!is_taken) return;

  for (std::string* pattern : patterns) {
    const std::string asked = std::exchange(*pattern, with_suffix(*pattern, "-%p"));
    options.notes.push_back("other JVMs have the same options, so this one writes " +
                            quote(with_suffix(asked, "-" + std::to_string(getpid()))) + ", not " + quote(asked));
  }
  paths_.clear();
  folders_.clear();
}

void NameClaim::lock_folders() {
  std::set<std::string> folders;
  for (const std::string& path : paths_) folders.insert(through_links(folder_of(path)));
  // Somebody else may keep a lock on the folder for good.
  int patience_ms = 1000;
  for (const std::string& folder : folders) {
    const int fd = folders_.emplace_back(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).get();
    while (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && --patience_ms > 0) usleep(1000);
  }
}

// Where the file system has no such attributes, the same command seems another one, and nothing is lost.
void NameClaim::sign() const {
  for (const std::string& path : paths_) setxattr(path.c_str(), kCommandAttribute, command_.data(), command_.size(), 0);
}

}  // namespace hotseam::agent
