#include "cli/attach/jvm_finder.hpp"

#include <algorithm>
#include <array>
#include <climits>

#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/attach/perf_data.hpp"

namespace hotseam::cli {
namespace {

constexpr auto kFlagsWithValue = std::to_array<std::string_view>(
    {"-cp", "-classpath", "--class-path", "-p", "--module-path", "--upgrade-module-path", "--add-modules",
     "--limit-modules", "--add-exports", "--add-opens", "--add-reads", "--patch-module", "--enable-native-access",
     "--source"});

Result<Target> open_pid(std::string_view text) {
  const Result<uint64_t> pid = parse_number(text, 1, INT_MAX);
  if (!pid) return Error{quote(text) + " is not the pid of a process; jps or ps lists the JVMs"};
  Result<Process> process = Process::open(static_cast<pid_t>(*pid));
  if (!process) return process.error();
  return Target::open(std::move(*process));
}

// The JVM's own record sees through argument files, but cannot tell a space in a jar's path from the next word.
std::string main_run_by(const Target& target) {
  const Result<std::string> words = read_file(target.process().path_of("cmdline"));
  std::string main = words ? main_of(split(*words, '\0')) : "";
  const std::string command = read_perf_data(target)["sun.rt.javaCommand"];
  if (command.empty() || (!main.empty() && command.starts_with(main))) return main;
  return command.substr(0, command.find(' '));
}

Result<Target> open_named(const std::string& name) {
  std::vector<Target> matches;
  std::string candidates;
  for (const std::string& entry : names_in("/proc")) {
    Result<Target> target = open_pid(entry);
    if (!target) continue;
    const std::string main = main_run_by(*target);
    if (!goes_by(main, name)) continue;
    candidates.append(matches.empty() ? "" : ", ").append(entry).append(" (").append(main).append(")");
    matches.push_back(std::move(*target));
  }
  if (matches.size() == 1) return std::move(matches[0]);
  if (matches.empty()) {
    return Error{"no JVM that this user can reach has the main class or jar " + quote(name) +
                 "; give the pid, which jps or ps lists"};
  }
  return Error{std::to_string(matches.size()) + " JVMs go by " + quote(name) + ": " + candidates + "; give the pid"};
}

}  // namespace

std::string main_of(const std::vector<std::string_view>& words) {
  constexpr std::string_view kModule = "--module=";
  for (size_t i = 1; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (word.starts_with(kModule)) return std::string(word.substr(kModule.size()));
    // The file may hold the main class, and then what follows is the program's.
    if (word.starts_with('@')) return "";
    if (!word.starts_with('-')) return std::string(word);
    if (std::find(kFlagsWithValue.begin(), kFlagsWithValue.end(), word) != kFlagsWithValue.end()) ++i;
  }
  return "";
}

bool goes_by(std::string_view main, std::string_view name) {
  if (name.empty() || !main.ends_with(name)) return false;
  if (main.size() == name.size()) return true;
  const char before = main[main.size() - name.size() - 1];
  return before == '/' || (before == '.' && !main.ends_with(".jar"));
}

Result<Target> find_jvm(const std::string& pid_or_name) {
  if (pid_or_name.empty()) return Error{"no JVM is named; give its pid or its main class, after the flags"};
  const bool is_number = pid_or_name.find_first_not_of("+-0123456789") == std::string::npos;
  return is_number ? open_pid(pid_or_name) : open_named(pid_or_name);
}

}  // namespace hotseam::cli
