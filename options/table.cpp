#include "options/table.hpp"

#include <algorithm>
#include <array>

#include "base/file.hpp"
#include "options/events.hpp"
#include "options/ported.hpp"
#include "base/units.hpp"
#include "base/text.hpp"
#include "options/time_of_day.hpp"

namespace hotseam {
namespace {

using Use = OptionSpec::Use;

Status set_seconds(uint64_t& nanoseconds, std::string_view text) {
  const Result<uint64_t> time = parse_duration(text, kSecond);
  if (!time) return time.error();
  nanoseconds = *time;
  return kOk;
}

Status set_depth(Options& options, std::string_view text) {
  const Result<uint64_t> depth = parse_number(text, 1, 16384);
  if (!depth) return depth.error();
  options.sampling.max_depth = static_cast<uint32_t>(*depth);
  return kOk;
}

Status set_columns(Options& options, std::string_view text) {
  const Result<uint64_t> columns = parse_number(text, 1, 2);
  if (!columns) return columns.error();
  options.view.columns = static_cast<uint32_t>(*columns);
  return kOk;
}

// Makes a setter of a change that cannot fail.
template <auto Change>
Status always(Options& options, std::string_view value) {
  Change(options, value);
  return kOk;
}

constexpr auto kTable = std::to_array<OptionSpec>({
    {"event", 'e', "EVENT", Use::output,
     "cpu (default), wall, alloc, lock, nativemem, deopt, a perf event such as page-faults, or CPU by one clock: "
     "cpu-clock, ctimer; a run takes several, as in cpu,alloc,lock",
     nullptr, nullptr},
    {"interval", 'i', "N", Use::sampling, "time, bytes or events between samples of the main event (CPU: 10ms)",
     nullptr, nullptr},
    {"wall", 0, "[TIME]", Use::sampling, "sample every thread, running or not, every TIME (default 50ms)", nullptr,
     nullptr},
    {"alloc", 0, "[BYTES]", Use::sampling, "sample Java allocations, one every BYTES (default 512k)", nullptr, nullptr},
    {"lock", 0, "[TIME]", Use::sampling, "sample waits for locks, one every TIME of waiting (default 10us)", nullptr,
     nullptr},
    {"nativemem", 0, "[BYTES]", Use::sampling, "sample malloc and its family, one call every BYTES (default all)",
     nullptr, nullptr},
    {"live", 0, "", Use::output, "with alloc or nativemem: only what was not freed", nullptr, nullptr},
    {"nofree", 0, "", Use::sampling, "with nativemem: do not record frees", nullptr,
     always<[](Options& o, auto) { o.sampling.tracks_frees = false; }>},
    {"timeout", 0, "TIME", Use::sampling, "stop and write the profile after this long, or at hh:mm:ss", nullptr,
     set_timeout},
    {"loop", 0, "TIME", Use::sampling, "begin a new file this often, or at hh:mm:ss", nullptr, set_loop},
    {"keep", 0, "N", Use::sampling,
     "how many finished periods a loop keeps, deleting older ones (default: all; nothing is deleted)", nullptr,
     set_keep},
    {"crashwait", 0, "TIME", Use::sampling, "how long a crashed JVM waits for its report (default 30s; 0 for none)",
     nullptr, [](Options& o, std::string_view text) { return set_seconds(o.crash_wait_ns, text); }},
    {"jstackdepth", 'j', "N", Use::sampling, "most physical frames in a stack (default 2048)", nullptr, set_depth},
    {"alluser", 0, "", Use::sampling, "sample user-mode time only, with perf_event", nullptr,
     always<[](Options& o, auto) { o.sampling.user_time_only = true; }>},
    {"nodeopt", 0, "", Use::sampling, "do not capture deoptimizations", nullptr,
     always<[](Options& o, auto) { o.sampling.captures_deopts = false; }>},
    {"file", 'f', "FILE", Use::output,
     "the output: .html, .collapsed, .folded, .txt, .svg, .pb.gz, .jfr, .speedscope.json or .hsr", nullptr,
     always<[](Options& o, auto file) { o.file = file; }>},
    {"collapsed", 0, "", Use::output, "write collapsed stacks, whatever the file's ending", nullptr,
     always<[](Options& o, auto) { o.format = Format::collapsed; }>},
    {"flamegraph", 0, "", Use::output, "write a flame graph, whatever the file's ending", nullptr,
     always<[](Options& o, auto) { o.format = Format::html; }>},
    {"summary", 0, "", Use::output, "write the text summary, whatever the file's ending", nullptr,
     always<[](Options& o, auto) { o.format = Format::text; }>},
    {"svg", 0, "", Use::output, "write a static flame graph, whatever the file's ending", nullptr,
     always<[](Options& o, auto) { o.format = Format::svg; }>},
    {"pprof", 0, "", Use::output, "write a pprof profile, whatever the file's ending", nullptr,
     always<[](Options& o, auto) { o.format = Format::pprof; }>},
    {"jfr", 0, "", Use::output, "write a Flight Recorder file, whatever the file's ending", nullptr,
     always<[](Options& o, auto) { o.format = Format::jfr; }>},
    {"speedscope", 0, "", Use::output, "write a speedscope profile, whatever the file's ending", nullptr,
     always<[](Options& o, auto) { o.format = Format::speedscope; }>},
    {"threads", 't', "", Use::output, "show each thread apart", &ViewOptions::threads, nullptr},
    {"total", 0, "", Use::output, "count nanoseconds, bytes or events, not samples", &ViewOptions::total, nullptr},
    {"samples", 0, "", Use::output, "count samples (default): undoes an earlier total", nullptr,
     always<[](Options& o, auto) { o.view.total = false; }>},
    {"lines", 0, "", Use::output, "add (file:line) to frame names", &ViewOptions::lines, nullptr},
    {"simple", 's', "", Use::output, "class names without their package", &ViewOptions::simple, nullptr},
    {"sig", 'g', "", Use::output, "Java methods with their signature", &ViewOptions::signatures, nullptr},
    {"ann", 'a', "", Use::output, "mark Java frames: _[0] interpreted, _[1] C1, _[j] C2, _[i] inlined",
     &ViewOptions::annotate, nullptr},
    {"dot", 0, "", Use::output, "dots in class names", &ViewOptions::dotted, nullptr},
    {"lib", 'l', "", Use::output, "native frames with their library", &ViewOptions::libraries, nullptr},
    {"reverse", 0, "", Use::output, "stacks from the leaf to the root", &ViewOptions::reverse, nullptr},
    {"inverted", 0, "", Use::output, "put the graph's root at the other edge", &ViewOptions::inverted, nullptr},
    {"title", 0, "TEXT", Use::output, "the flame graph's title", nullptr,
     always<[](Options& o, auto title) { o.view.title = title; }>},
    {"include", 'I', "PATTERN", Use::output, "keep only stacks with such a frame; * matches any text", nullptr,
     always<[](Options& o, auto pattern) { o.view.include.emplace_back(pattern); }>},
    {"exclude", 'X', "PATTERN", Use::output, "drop stacks with such a frame", nullptr,
     always<[](Options& o, auto pattern) { o.view.exclude.emplace_back(pattern); }>},
    {"from", 0, "TIME", Use::output, "leave out what came earlier than this after the start", nullptr,
     [](Options& o, std::string_view text) { return set_seconds(o.view.from_ns, text); }},
    {"to", 0, "TIME", Use::output, "leave out what came later than this after the start", nullptr,
     [](Options& o, std::string_view text) { return set_seconds(o.view.to_ns, text); }},
    {"thread", 0, "PATTERN", Use::output, "keep only threads with such a name or tid; * matches any text", nullptr,
     always<[](Options& o, auto pattern) { o.view.thread_patterns.emplace_back(pattern); }>},
    {"source", 0, "PATH", Use::output,
     "embed source text in the page, from a folder, a jar or a zip, or 'jdk' for the JDK's src.zip; may be repeated",
     nullptr, always<[](Options& o, auto path) { o.view.sources.push_back(absolute_source(path)); }>},
    {"debug-dir", 0, "DIR", Use::output, "look for debug files in this folder first; may be repeated", nullptr,
     always<[](Options& o, auto folder) { o.view.debug_dirs.push_back(absolute_path(std::string(folder))); }>},
    {"debuginfod", 0, "", Use::output, "fetch missing debug files from the servers in DEBUGINFOD_URLS",
     &ViewOptions::uses_debuginfod, nullptr},
    {"columns", 0, "1|2", Use::input, "how many counts end each line of collapsed stacks (default: the file tells)",
     nullptr, set_columns},
    {"quiet", 'q', "", Use::output, "print warnings and errors only", nullptr,
     always<[](Options& o, auto) { o.quiet = true; }>},
    {"xlog", 0, "WHAT", Use::logging, "log as the JVM's -Xlog:WHAT does; 'help' lists the tags; may be repeated",
     nullptr, [](Options& o, std::string_view value) { return xlog::configure(o.xlog, value); }},
});

Error unknown_option(std::string_view name, const std::string& written) {
  std::vector<std::string_view> names{"cpu", "start", "stop", "dump", "status"};
  for (const OptionSpec& spec : kTable) names.push_back(spec.name);
  name.remove_prefix(std::min(name.find_first_not_of('-'), name.size()));
  return Error{"unknown option " + written + suggestion(name, names, "hotseam run --help lists the options")};
}

Status apply_option(Options& options, const GivenOption& option) {
  const auto& [name, value] = option;
  const std::string written = option.quoted();
  const OptionSpec* spec = find_option(kTable, name);
  if (spec == nullptr) {
    if (name == "start" && !value) return kOk;
    if (event_named(name)) {
      if (!value) return kOk;
      return Error{"option " + written + " takes no value; write " + quote(name) + " and 'interval='"};
    }
    // async-profiler's list of the hottest functions, of any length.
    if (name == "flat") return apply_option(options, {"summary"});
    const OptionSpec* ported = find_option(ported_options(), name);
    return ported != nullptr ? apply_ported_option(options, *ported, option) : unknown_option(name, written);
  }

  if (spec->value.empty() && value) return Error{"option " + written + " takes no value; write " + quote(name)};
  if (value ? value->empty() : spec->needs_value()) {
    const std::string_view wanted = spec->needs_value() ? spec->value : spec->value.substr(1, spec->value.size() - 2);
    return Error{"option " + written + " needs a value; write " + quote(name + "=" + std::string(wanted))};
  }
  if (spec->view_switch != nullptr) options.view.*spec->view_switch = true;
  const Status status = spec->set != nullptr ? spec->set(options, value.value_or("")) : kOk;
  if (!status) return Error{"bad option " + written + ": " + status.error().message};
  return kOk;
}

}  // namespace

std::span<const OptionSpec> option_table() {
  return kTable;
}

const OptionSpec* find_option(std::span<const OptionSpec> table, std::string_view name) {
  const auto found =
      std::find_if(table.begin(), table.end(), [&](const OptionSpec& spec) { return spec.name == name; });
  return found != table.end() ? &*found : nullptr;
}

GivenOption GivenOption::parse(std::string_view text) {
  const size_t equals = text.find('=');
  GivenOption option{std::string(trim(text.substr(0, equals)))};
  if (equals != std::string_view::npos) option.value = text.substr(equals + 1);
  return option;
}

std::string GivenOption::quoted() const {
  return quote(name + (value ? "=" + *value : ""));
}

Status apply_options(Options& options, std::span<const GivenOption> given, Purpose purpose) {
  for (const GivenOption& option : given) {
    if (Status applied = apply_option(options, option); !applied) return applied;
  }
  if (options.view.from_ns > options.view.to_ns) {
    return Error{"'from' (" + format_duration(options.view.from_ns) + ") is after 'to' (" +
                 format_duration(options.view.to_ns) + "); both count from the start, so swap them"};
  }
  return apply_event_options(options, given, purpose);
}

}  // namespace hotseam
