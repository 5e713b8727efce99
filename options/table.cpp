#include "options/table.hpp"

#include <algorithm>
#include <array>

#include "base/file.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "options/events.hpp"
#include "options/ported.hpp"
#include "options/push_url.hpp"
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

Status set_rows(Options& options, std::string_view text) {
  const Result<uint64_t> rows = parse_number(text, 10, 1'000'000);
  if (!rows) return rows.error();
  options.view.rows = static_cast<uint32_t>(*rows);
  return kOk;
}

Status add_trace(Options& options, std::string_view text) {
  Result<Trace> trace = parse_trace(text);
  if (!trace) return trace.error();
  options.sampling.traces.push_back(std::move(*trace));
  return kOk;
}

Status set_push_url(Options& options, std::string_view text) {
  Result<std::string> url = parse_push_url(text);
  if (!url) return url.error();
  options.sampling.push_url = std::move(*url);
  return kOk;
}

// A bare number would be bytes or seconds, and delete nearly everything.
Status require_unit(std::string_view text, std::string_view example) {
  if (text == "0" || text.find_first_not_of("0123456789.") != std::string_view::npos) return kOk;
  return Error{"give a unit, as in " + std::string(text) + std::string(example)};
}

template <uint64_t SamplingOptions::*kBytes>
Status set_bytes(Options& options, std::string_view text) {
  if (Status has_unit = require_unit(text, "m"); !has_unit) return has_unit;
  const Result<uint64_t> size = text == "0" ? 0 : parse_size(text);
  if (!size) return size.error();
  options.sampling.*kBytes = *size;
  return kOk;
}

Status set_longest_age(Options& options, std::string_view text) {
  const Status has_unit = require_unit(text, "d");
  return has_unit ? set_seconds(options.sampling.longest_age_ns, text) : has_unit;
}

// Nobody means 50 ns or 50 s by a bare 50.
Status set_latency(Options& options, std::string_view text) {
  const Result<uint64_t> time = parse_duration(text, kMillisecond);
  if (!time) return time.error();
  options.view.latency_ns = *time;
  return kOk;
}

template <uint64_t ViewOptions::*kOffset, std::optional<ClockTime> ViewOptions::*kClock>
Status set_window_end(Options& options, std::string_view text) {
  options.view.*kOffset = ViewOptions{}.*kOffset;
  (options.view.*kClock).reset();
  const bool is_by_clock = text.find_first_of(":-", 1) != std::string_view::npos;
  if (!is_by_clock) return set_seconds(options.view.*kOffset, text);
  Result<ClockTime> time = parse_clock_time(text);
  if (!time) return time.error();
  options.view.*kClock = std::move(*time);
  return kOk;
}

// Makes a setter of a change that cannot fail.
template <auto Change>
Status always(Options& options, std::string_view value) {
  Change(options, value);
  return kOk;
}

constexpr auto kOwnRows = std::to_array<OptionSpec>({
    {"event", 'e', "EVENT", Use::output,
     "cpu (default), wall, alloc, lock, nativemem, nativelock, safepoint, spans, deopt, a perf event such as "
     "page-faults, or CPU by one clock: cpu-clock, ctimer; "
     "a run takes several, as in cpu,alloc,lock"},
    {"interval", 'i', "N", Use::sampling, "time, bytes or events between samples of the main event (CPU: 10ms)"},
    {"trace", 0, "METHOD", Use::sampling,
     "time each call of CLASS.METHOD[:TIME], and explain the slow ones; * matches any text; may be repeated",
     add_trace},
    {"ttsp", 0, "", Use::sampling, "the same as event=safepoint"},
    {"blame", 0, "", Use::output, "with lock or spans: show the threads that made others wait"},
    {"live", 0, "", Use::output, "with alloc or nativemem: only what was not freed"},
    {"nofree", 0, "", Use::sampling, "with nativemem: do not record frees",
     always<[](Options& o, auto) { o.sampling.tracks_frees = false; }>},
    {"timeout", 0, "TIME", Use::sampling, "stop and write the profile after this long, or at hh:mm:ss", set_timeout},
    {"loop", 0, "TIME", Use::sampling, "begin a new file this often, or at hh:mm:ss", set_loop},
    {"keep", 0, "N", Use::sampling,
     "how many finished periods a loop keeps, deleting older ones (default: all; nothing is deleted)", set_keep},
    {"maxsize", 0, "BYTES", Use::sampling,
     "delete a loop's oldest files beyond this size in all, those of earlier runs too",
     set_bytes<&SamplingOptions::most_bytes>},
    {"maxage", 0, "TIME", Use::sampling, "delete a loop's files at this age, those of earlier runs too",
     set_longest_age},
    {"push", 0, "URL", Use::sampling, "send each period, or the whole run, to this OTLP/HTTP receiver", set_push_url},
    {"spool", 0, "BYTES", Use::sampling, "with push: how much may wait on disk to be sent (default 256m; 0 for any)",
     set_bytes<&SamplingOptions::spool_bytes>},
    {"crashwait", 0, "TIME", Use::sampling, "how long a crashed JVM waits for its report (default 30s; 0 for none)",
     +[](Options& o, std::string_view text) { return set_seconds(o.crash_wait_ns, text); }},
    {"jstackdepth", 'j', "N", Use::sampling, "most physical frames in a stack (default 2048)", set_depth},
    {"alluser", 0, "", Use::sampling, "sample user-mode time only, with perf_event",
     always<[](Options& o, auto) { o.sampling.user_time_only = true; }>},
    {"asm", 0, "", Use::sampling, "keep the machine code that was sampled, for hotseam annotate and the page",
     always<[](Options& o, auto) { o.sampling.keeps_code = true; }>},
    {"nodeopt", 0, "", Use::sampling, "do not capture deoptimizations",
     always<[](Options& o, auto) { o.sampling.events.remove(Event::deopt); }>},
    {"file", 'f', "FILE", Use::output, "the output, in the format of its ending; .hsr is the recording alone",
     always<[](Options& o, auto file) { o.file = file; }>},
    {"tree", 0, "", Use::output, "print a call tree that fits the screen", &ViewOptions::tree},
    {"callers", 0, "PATTERN", Use::output, "print the callers, callees and lines of one function",
     &ViewOptions::callers},
    {"rows", 0, "N", Use::output, "lines that tree or callers may take (default: the terminal's, or 50)", set_rows},
    {"idle", 0, "", Use::output, "with wall: show idle threads too in the page, tree or callers", &ViewOptions::idle},
    {"threads", 't', "", Use::output, "show each thread apart", &ViewOptions::threads},
    {"total", 0, "", Use::output, "count nanoseconds, bytes or events, not samples", &ViewOptions::total},
    {"samples", 0, "", Use::output, "count samples (default): undoes an earlier total",
     always<[](Options& o, auto) { o.view.total = false; }>},
    {"lines", 0, "", Use::output, "add (file:line) to frame names", &ViewOptions::lines},
    {"simple", 's', "", Use::output, "class names without their package", &ViewOptions::simple},
    {"sig", 'g', "", Use::output, "Java methods with their signature", &ViewOptions::signatures},
    {"ann", 'a', "", Use::output, "mark Java frames: _[0] interpreted, _[1] C1, _[j] C2, _[i] inlined",
     &ViewOptions::annotate},
    {"dot", 0, "", Use::output, "dots in class names", &ViewOptions::dotted},
    {"lib", 'l', "", Use::output, "native frames with their library", &ViewOptions::libraries},
    {"reverse", 0, "", Use::output, "stacks from the leaf to the root", &ViewOptions::reverse},
    {"inverted", 0, "", Use::output, "put the graph's root at the other edge", &ViewOptions::inverted},
    {"title", 0, "TEXT", Use::output, "the flame graph's title", &ViewOptions::title},
    {"include", 'I', "PATTERN", Use::output, "keep only stacks with such a frame; * matches any text",
     &ViewOptions::include},
    {"require", 0, "PATTERN", Use::output, "as include, but every one must match", &ViewOptions::require},
    {"exclude", 'X', "PATTERN", Use::output, "drop stacks with such a frame", &ViewOptions::exclude},
    {"from", 0, "TIME", Use::output, "leave out what came earlier: 90s after the start, or 14:03:20 by the clock",
     set_window_end<&ViewOptions::from_ns, &ViewOptions::from_clock>},
    {"to", 0, "TIME", Use::output, "leave out what came later",
     set_window_end<&ViewOptions::to_ns, &ViewOptions::to_clock>},
    {"thread", 0, "PATTERN", Use::output, "keep only threads with such a name or tid; * matches any text",
     &ViewOptions::thread_patterns},
    {"label", 0, "KEY=VALUE", Use::output, "keep only samples with such a label; * matches any text",
     &ViewOptions::label_patterns},
    {"span", 0, "PATTERN", Use::output, "keep only samples inside spans with such a name; * matches any text",
     &ViewOptions::span_patterns},
    {"latency", 0, "TIME", Use::output, "keep only samples inside spans that took at least this long", set_latency},
    {"by", 0, "KEY", Use::output, "put each stack under its value of this label; 'compiling' splits the JIT by method",
     &ViewOptions::group_by},
    {"source", 0, "PATH", Use::output,
     "show source text in the page or the listing, from a folder, a jar or a zip, or 'jdk' for the JDK's src.zip; may "
     "be repeated",
     &ViewOptions::sources, absolute_source},
    {"debug-dir", 0, "DIR", Use::output, "look for debug files in this folder first; may be repeated",
     &ViewOptions::debug_dirs, [](std::string_view path) { return absolute_path(std::string(path)); }},
    {"debuginfod", 0, "", Use::output, "fetch missing debug files from the servers in DEBUGINFOD_URLS",
     &ViewOptions::uses_debuginfod},
    {"columns", 0, "1|2", Use::input, "how many counts end each line of collapsed stacks (default: the file tells)",
     set_columns},
    {"quiet", 'q', "", Use::output, "print warnings and errors only", always<[](Options& o, auto) { o.quiet = true; }>},
    {"xlog", 0, "WHAT", Use::logging, "log as the JVM's -Xlog:WHAT does; 'help' lists the tags; may be repeated",
     +[](Options& o, std::string_view value) { return xlog::configure(o.xlog, value); }},
});

// With a row for each event and each format that has an option of its own.
constexpr auto kTable = [] {
  constexpr auto kHasOption = [](const EventKind& kind) { return !kind.help.empty(); };
  std::array<OptionSpec, kOwnRows.size() + std::ranges::count_if(kEventKinds, kHasOption) + kFormatKinds.size() - 1>
      table;
  auto* next = table.begin();
  for (const OptionSpec& row : kOwnRows) {
    *next++ = row;
    for (const EventKind& kind : kEventKinds) {
      if (row.name != "interval" || !kHasOption(kind)) continue;
      *next++ = {kind.name, 0, kind.unit == "bytes" ? "[BYTES]" : "[TIME]", Use::sampling, kind.help};
    }
    for (const FormatKind& kind : kFormatKinds) {
      if (row.name == "file" && !kind.option.empty())
        *next++ = {kind.option, 0, "", Use::output, kind.help, kind.format};
    }
  }
  return table;
}();

template <class T>
const auto* member_for(const OptionSpec& spec) {
  return std::get_if<T ViewOptions::*>(&spec.field);
}

Status set_field(Options& options, const OptionSpec& spec, const std::string& value) {
  ViewOptions& view = options.view;
  if (const auto* setter = std::get_if<OptionSpec::Setter>(&spec.field)) return (*setter)(options, value);
  if (const auto* format = std::get_if<Format>(&spec.field)) options.format = *format;
  if (const auto* on = member_for<bool>(spec)) view.** on = true;
  if (const auto* text = member_for<std::string>(spec)) view.** text = value;
  if (const auto* list = member_for<std::vector<std::string>>(spec)) {
    (view.**list).push_back(spec.to_absolute != nullptr ? spec.to_absolute(value) : value);
  }
  return kOk;
}

// Adds nothing if the field has its default.
void add_field(std::vector<GivenOption>& given, const Options& options, const OptionSpec& spec) {
  const ViewOptions& view = options.view;
  const auto add = [&](std::optional<std::string> value) {
    given.push_back({std::string(spec.name), std::move(value)});
  };
  if (const auto* format = std::get_if<Format>(&spec.field); format != nullptr && options.format == *format) add({});
  if (const auto* on = member_for<bool>(spec); on != nullptr && view.**on) add({});
  if (const auto* text = member_for<std::string>(spec); text != nullptr && !(view.**text).empty()) add(view.**text);
  if (const auto* list = member_for<std::vector<std::string>>(spec)) std::ranges::for_each(view.**list, add);
}

// A tree is text, and goes to the terminal unless a file is named.
Status settle_tree(Options& options) {
  if (!options.view.wants_tree()) return kOk;
  if (options.view.tree && !options.view.callers.empty()) return Error{"'tree' and 'callers' are two views; give one"};
  const Result<Format> format = options.file.empty() ? options.format.value_or(Format::text) : output_format(options);
  if (format && *format != Format::text) {
    return Error{quote(options.view.tree ? "tree" : "callers") +
                 " writes text; leave the other format out, or give the file the ending .txt"};
  }
  options.format = Format::text;
  if (options.file.empty()) options.file = "-";
  return kOk;
}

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
  const Status status = set_field(options, *spec, value.value_or(""));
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
  // A URL may hold a credential, also after a misspelt name.
  const bool is_secret = value && (name == "push" || value->find("://") != std::string::npos);
  return quote(is_secret ? name + "=..." : text());
}

Status apply_options(Options& options, std::span<const GivenOption> given, Purpose purpose) {
  for (const GivenOption& option : given) {
    if (Status applied = apply_option(options, option); !applied) return applied;
  }
  if (options.view.from_ns > options.view.to_ns) {
    return Error{"'from' (" + format_duration(options.view.from_ns) + ") is after 'to' (" +
                 format_duration(options.view.to_ns) + "); both count from the start, so swap them"};
  }
  for (const std::string& pattern : options.view.label_patterns) {
    if (pattern.find('=') != std::string::npos) continue;
    return Error{"bad option " + quote("label=" + pattern) + ": write a key and a value, as in pid=4242"};
  }
  if (Status settled = settle_tree(options); !settled) return settled;
  return apply_event_options(options, given, purpose);
}

std::vector<GivenOption> view_options_of(const Options& options) {
  const RecordedEvents& events = options.sampling.events;
  std::vector<GivenOption> given;
  const Result<Format> format = output_format(options);
  // There, naming the main event would leave the others out.
  const bool has_all = format && has_trait(*format, kMayPickEvent) && !options.view.picks_event;
  if (!has_all && (options.view.picks_event || options.view.event != Event::cpu || events.sampled().size() > 1)) {
    given.push_back({"event", events.name_of(options.view.event)});
  }
  if (options.view.live) given.push_back({"live"});
  const ViewOptions& view = options.view;
  if (view.from_clock || view.from_ns != 0) {
    given.push_back({"from", view.from_clock ? view.from_clock->text : std::to_string(view.from_ns) + "ns"});
  }
  if (view.to_clock || view.to_ns != UINT64_MAX) {
    given.push_back({"to", view.to_clock ? view.to_clock->text : std::to_string(view.to_ns) + "ns"});
  }
  if (view.latency_ns != 0) given.push_back({"latency", std::to_string(view.latency_ns) + "ns"});
  if (view.rows != 0) given.push_back({"rows", std::to_string(view.rows)});
  for (const OptionSpec& spec : kTable) add_field(given, options, spec);
  if (options.quiet) given.push_back({"quiet"});
  return given;
}

}  // namespace hotseam
