#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/file.hpp"
#include "base/text.hpp"
#include "cli/flags/commands.hpp"
#include "log/log.hpp"
#include "symbols/symbolizer.hpp"

namespace hotseam::cli {
namespace {

namespace fs = std::filesystem;

struct IndexArguments {
  std::vector<std::string> paths;
  std::vector<std::string> debug_folders;
  bool debuginfod = false;
};

// One line on standard error that is written over, if that is a terminal.
class ProgressLine {
 public:
  explicit ProgressLine(std::string label) : label_(std::move(label)) { show(0); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { write("\r\033[K"); }

  void show(double done) {
    const int percent = static_cast<int>(done * 100);
    if (std::exchange(percent_, percent) != percent) write("\r" + label_ + " " + std::to_string(percent) + "%\033[K");
  }

 private:
  void write(std::string_view text) const {
    if (is_terminal_) write_all(STDERR_FILENO, text);
  }

  std::string label_;
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  int percent_ = -1;
};

// The shared libraries in a folder and below it.
Result<std::set<std::string>> libraries_in(const std::string& folder) {
  std::set<std::string> libraries;
  std::error_code error;
  for (fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied, error), end;
       !error && at != end; at.increment(error)) {
    const std::string name = at->path().filename();
    const bool is_named_so = name.ends_with(".so") || name.find(".so.") != std::string::npos;
    if (is_named_so && symbols::ElfFile::open(at->path())) libraries.insert(through_links(at->path()));
  }
  if (error) return Error{"cannot read " + quote(folder) + ": " + error.message()};
  if (libraries.empty()) return Error{quote(folder) + " holds no shared library; name a library or the home of a JDK"};
  return libraries;
}

std::string size_of_file(const std::string& path) {
  std::error_code error;
  const uintmax_t bytes = fs::file_size(path, error);
  if (error) return "already removed from the cache, which is full";
  return bytes < 10'000'000 ? std::to_string((bytes + 999) / 1000) + " kB" : std::to_string(bytes / 1'000'000) + " MB";
}

Status index_library(const std::string& path, const std::string& counter, const symbols::Settings& settings) {
  if (const auto file = symbols::ElfFile::open(path); !file) return file.error();
  const Result<symbols::Indexed> indexed = [&] {
    ProgressLine line(counter + " " + printable(base_name(path)));
    return symbols::Symbolizer(symbols::identify(path), settings).build_index([&](double done) { line.show(done); });
  }();
  if (!indexed) return Error{quote(path) + " is not indexed: " + indexed.error().message};
  for (const std::string& problem : indexed->problems) log::warning(problem);
  const std::string line = printable(path) + ": " +
                           (indexed->has_dwarf ? "lines and inlining" : "names only, no DWARF") + ", " +
                           size_of_file(indexed->path) + " in " + printable(indexed->path) + "\n";
  if (!write_all(STDOUT_FILENO, line)) return system_error("cannot write to standard output");
  return kOk;
}

Result<int> index_all(const IndexArguments& arguments) {
  if (arguments.paths.empty()) return Error{"name a library or the home of a JDK: hotseam index LIB|JDK..."};
  const auto settings = symbols::Settings::with_store(arguments.debug_folders, arguments.debuginfod);
  if (const Status there = settings.store->check(); !there) return there.error();
  if (const Status usable = settings.cache.prepare_folder(); !usable) return usable.error();

  int status = 0;
  const auto fail = [&](const Error& error) {
    log::error(error.message);
    status = 1;
  };
  std::vector<std::string> libraries;
  for (const std::string& path : arguments.paths) {
    if (std::error_code ignored; !fs::is_directory(path, ignored)) {
      libraries.push_back(path);
    } else if (const auto found = libraries_in(path); !found) {
      fail(found.error());
    } else {
      for (const std::string& library : *found) {
        if (symbols::identify(library).build_id.empty()) {
          log::warning(quote(library) + " is not indexed: it has no build-id; link it with -Wl,--build-id");
        } else {
          libraries.push_back(library);
        }
      }
    }
  }
  for (size_t i = 0; i < libraries.size(); ++i) {
    const std::string counter = "[" + std::to_string(i + 1) + "/" + std::to_string(libraries.size()) + "]";
    if (const Status indexed = index_library(libraries[i], counter, settings); !indexed) fail(indexed.error());
  }
  for (const std::string& problem : settings.store->problems()) log::warning(problem);
  return status;
}

}  // namespace

Action define_index(Command command) {
  const auto arguments = std::make_shared<IndexArguments>();
  command.add_operands("LIB|JDK", arguments->paths, "Libraries, or folders whose libraries are all to be indexed");
  command.add_values("--debug-dir", arguments->debug_folders, "DIR", "Look for debug files here too; may be repeated");
  command.add_switch("--debuginfod", arguments->debuginfod, "Ask the servers in DEBUGINFOD_URLS for missing DWARF");
  return [arguments] { return index_all(*arguments); };
}

}  // namespace hotseam::cli
