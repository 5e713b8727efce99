#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "base/file.hpp"
#include "base/text.hpp"
#include "cli/flags/commands.hpp"
#include "crash/hs_err/lines.hpp"
#include "crash/hs_err/render.hpp"
#include "log/log.hpp"

namespace hotseam::cli {
namespace {

namespace hs_err = hs_err;

struct CrashArguments {
  std::string input = "-";
  bool json = false;
  hs_err::SearchPaths paths;
};

// /dev/stdin cannot be opened when it is a socket, as under ssh or Node.js.
Result<std::string> read_standard_input() {
  if (isatty(STDIN_FILENO) != 0) log::note("paste the log, then press Ctrl-D");
  std::string bytes;
  std::array<char, 65536> buffer{};
  while (bytes.size() <= hs_err::kMaxLogBytes) {
    const ssize_t got = read(STDIN_FILENO, buffer.data(), buffer.size());
    if (got == 0) return bytes;
    if (got < 0 && errno != EINTR) return system_error("cannot read standard input");
    if (got > 0) bytes.append(buffer.data(), got);
  }
  return Error{"standard input is larger than the limit of " + std::to_string(hs_err::kMaxLogBytes >> 20) + " MB"};
}

Status check_folders(const hs_err::SearchPaths& paths) {
  if (Status there = symbols::SymbolStore(paths.debug_folders, false).check(); !there) return there;
  if (paths.jdk.empty() || !hs_err::files_in_jdk(paths.jdk, "libjvm.so").empty()) return kOk;
  return Error{"--jdk " + quote(paths.jdk) + " holds no libjvm.so; name the folder that has bin/java in it"};
}

std::vector<std::string> installed_jdks() {
  std::vector<std::string> homes;
  std::error_code error;
  for (std::filesystem::directory_iterator at("/usr/lib/jvm", error), end; !error && at != end; at.increment(error)) {
    homes.push_back(through_links(at->path()));
  }
  std::sort(homes.begin(), homes.end());
  homes.erase(std::unique(homes.begin(), homes.end()), homes.end());
  if (const char* home = std::getenv("JAVA_HOME")) homes.insert(homes.begin(), home);
  return homes;
}

Result<int> annotate_crash(CrashArguments& arguments) {
  if (const Status checked = check_folders(arguments.paths); !checked) return checked.error();
  const bool is_piped = arguments.input == "-";
  const Result<std::string> bytes = is_piped ? read_standard_input() : read_file(arguments.input, hs_err::kMaxLogBytes);
  if (!bytes) return bytes.error();
  const Result<hs_err::Log> crash_log = hs_err::read_log(*bytes);
  if (!crash_log)
    return Error{(is_piped ? "standard input" : quote(arguments.input)) + " " + crash_log.error().message};

  arguments.paths.installed_jdks = installed_jdks();
  const auto annotations = hs_err::annotate(*crash_log, arguments.paths);
  const auto render = arguments.json ? hs_err::render_json : hs_err::render_text;
  if (!write_all(STDOUT_FILENO, render(*crash_log, annotations)))
    return system_error("cannot write to standard output");
  if (isatty(STDOUT_FILENO) != 0) return 0;  // the notes have just been shown
  for (const hs_err::Annotation& annotation : annotations) {
    for (const hs_err::Note& note : annotation.notes) {
      if (note.is_warning) log::warning(note.text);
    }
  }
  return 0;
}

}  // namespace

Action define_crash(Command command) {
  const auto arguments = std::make_shared<CrashArguments>();
  command.add_operand("LOG", arguments->input, "an hs_err_pidN.log; standard input if it is - or left out");
  command.add_switch("--json", arguments->json, "print the frames as JSON, and not the annotated log");
  command.add_value("--jdk", arguments->paths.jdk, "HOME", "a copy of the JDK that crashed");
  command.add_values("--debug-dir", arguments->paths.debug_folders, "DIR",
                     "a folder with libraries or their debug files; may be repeated");
  command.add_switch("--debuginfod", arguments->paths.uses_debuginfod,
                     "fetch missing DWARF from the servers in DEBUGINFOD_URLS");
  return [arguments] { return annotate_crash(*arguments); };
}

}  // namespace hotseam::cli
