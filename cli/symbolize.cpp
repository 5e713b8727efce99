// A replacement for GNU addr2line, so the output must have addr2line's layout.
#include <poll.h>
#include <unistd.h>

#include <set>

#include "base/file.hpp"
#include "base/text.hpp"
#include "cli/flags/commands.hpp"
#include "log/log.hpp"
#include "symbols/address_list.hpp"
#include "symbols/elf/elf_file.hpp"
#include "symbols/symbolizer.hpp"

namespace hotseam::cli {
namespace {

// Bounds the memory of a batch.
constexpr size_t kLargestBatchBytes = size_t{1} << 20;
constexpr size_t kReadSize = size_t{64} << 10;

struct Arguments {
  std::string binary = "a.out";
  std::vector<std::string> addresses;
  std::vector<std::string> debug_folders;
  bool debuginfod = false;
  bool show_address = false;
  bool demangle = false;
  bool functions = false;
  bool inlines = false;
  bool pretty = false;
  bool base_names = false;
};

std::string name_of(const symbols::Frame& frame, bool demangle) {
  if (frame.linkage_name.empty()) return frame.function;
  return demangle && symbols::is_mangled(frame.linkage_name) ? frame.function : frame.linkage_name;
}

std::string place_of(const symbols::Frame& frame, uint32_t discriminator, bool base_names) {
  const std::string file(frame.file.empty() ? "??" : printable(base_names ? base_name(frame.file) : frame.file));
  if (frame.line == 0) return file + ":?";
  return file + ":" + std::to_string(frame.line) +
         (discriminator != 0 ? " (discriminator " + std::to_string(discriminator) + ")" : "");
}

std::string answer_for(uint64_t address, const std::vector<symbols::Frame>& frames, const Arguments& arguments) {
  std::string text;
  if (arguments.show_address) {
    const std::string digits = hex(address);
    text = "0x" + std::string(16 - digits.size(), '0') + digits + (arguments.pretty ? ": " : "\n");
  }
  if (frames.empty()) {
    if (arguments.functions) text += arguments.pretty ? "?? " : "??\n";
    return text + "??:0\n";
  }
  for (size_t depth = 0; depth < (arguments.inlines ? frames.size() : 1); ++depth) {
    if (depth > 0 && arguments.pretty) text += " (inlined by) ";
    if (arguments.functions) {
      text += printable(name_of(frames[depth], arguments.demangle)) + (arguments.pretty ? " at " : "\n");
    }
    // addr2line repeats the innermost frame's discriminator on its callers.
    text += place_of(frames[depth], frames[0].discriminator, arguments.base_names) + "\n";
  }
  return text;
}

class Session {
 public:
  Session(const Arguments& arguments, const symbols::BinaryId& binary, const symbols::Settings& settings)
      : arguments_(arguments), symbolizer_(binary, settings) {}

  // Every line gets an answer, even one that is no address, since callers count the answers.
  Status answer(const std::vector<std::string>& lines) {
    std::vector<uint64_t> addresses;
    for (const std::string& line : lines) {
      if (const auto address = symbols::parse_address(line)) addresses.push_back(*address);
    }
    const symbols::Symbolized found = symbolizer_.look_up(addresses);
    for (const std::string& problem : found.problems) {
      if (reported_.insert(problem).second) log::warning(problem);
    }
    std::string text;
    size_t next = 0;
    for (const std::string& line : lines) {
      const auto address = symbols::parse_address(line);
      if (!address) report_bad_line(line);
      text += address ? answer_for(*address, found.frames[next++], arguments_) : answer_for(0, {}, arguments_);
    }
    if (!write_all(STDOUT_FILENO, text)) return system_error("cannot write to standard output");
    return kOk;
  }

 private:
  void report_bad_line(std::string_view line) {
    // perf and others send a comma after each address, and read up to its answer.
    if (trim(line).empty() || trim(line) == ",") return;
    constexpr size_t kMostReports = 10;
    constexpr size_t kLongestQuote = 60;
    if (++bad_lines_ > kMostReports) return;
    log::warning(quote(line.substr(0, kLongestQuote)) + " is not an address; give one hexadecimal number a line" +
                 (bad_lines_ == kMostReports ? " (no more of these are reported)" : ""));
  }

  const Arguments& arguments_;
  symbols::Symbolizer symbolizer_;
  std::set<std::string> reported_;
  size_t bad_lines_ = 0;
};

bool input_arrives_within(int milliseconds) {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return poll(&input, 1, milliseconds) > 0;
}

// Never waits while a whole line is unanswered, and takes all lines that are there already as one batch.
Status answer_standard_input(Session& session) {
  symbols::AddressLines input;
  std::string buffer(kReadSize, '\0');
  size_t batch_bytes = 0;
  for (bool at_end = false; !at_end;) {
    const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) {
      input_arrives_within(-1);
      continue;
    }
    if (count < 0) return system_error("cannot read standard input");
    at_end = count == 0;
    if (at_end) input.finish();
    input.add({buffer.data(), static_cast<size_t>(count)});
    batch_bytes += count;
    if (!at_end && batch_bytes < kLargestBatchBytes && input_arrives_within(0)) continue;
    batch_bytes = 0;
    const std::vector<std::string> lines = input.take();
    if (lines.empty()) continue;
    if (const Status answered = session.answer(lines); !answered) return answered.error();
  }
  return kOk;
}

Result<int> symbolize(const Arguments& arguments) {
  const auto file =
      arguments.binary == "[vdso]" ? symbols::ElfFile::of_this_vdso() : symbols::ElfFile::open(arguments.binary);
  if (!file) return Error{file.error().message + "; name a program or library with -e"};
  const auto settings = symbols::Settings::with_store(arguments.debug_folders, arguments.debuginfod);
  if (const Status there = settings.store->check(); !there) return there.error();
  Session session(arguments, {arguments.binary, std::string(file->build_id())}, settings);
  for (const std::string& problem : settings.store->problems()) log::warning(problem);
  const Status done =
      arguments.addresses.empty() ? answer_standard_input(session) : session.answer(arguments.addresses);
  if (!done) return done.error();
  return 0;
}

}  // namespace

Action define_symbolize(Command command) {
  const auto arguments = std::make_shared<Arguments>();
  command.add_operands("ADDRESS", arguments->addresses, "In hexadecimal; with none, one a line from standard input");
  command.add_value("-e,--exe", arguments->binary, "FILE", "The program or library (default: a.out)");
  command.add_switch("-a,--addresses", arguments->show_address, "Show each address before its answer");
  command.add_switch("-C,--demangle", arguments->demangle, "Demangle C++ and Rust names");
  command.add_switch("-f,--functions", arguments->functions, "Show function names");
  command.add_switch("-i,--inlines", arguments->inlines, "Also show the callers of inlined code");
  command.add_switch("-p,--pretty-print", arguments->pretty, "One line for each frame");
  command.add_switch("-s,--basenames", arguments->base_names, "Leave out the folders of source files");
  command.add_values("--debug-dir", arguments->debug_folders, "FOLDER",
                     "Look for debug files here too; may be repeated");
  command.add_switch("--debuginfod", arguments->debuginfod, "Fetch missing DWARF from the servers in DEBUGINFOD_URLS");
  return [arguments] { return symbolize(*arguments); };
}

}  // namespace hotseam::cli
