#include "options/options.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>

#include "base/file.hpp"
#include "options/events.hpp"
#include "options/table.hpp"
#include "base/text.hpp"

namespace hotseam {
namespace {

struct Ending {
  std::string_view text;
  Format format;
  std::string_view flag;
};

constexpr std::array<Ending, 9> kEndings{{{".html", Format::html, "--flamegraph"},
                                          {".collapsed", Format::collapsed, "--collapsed"},
                                          {".folded", Format::collapsed, "--collapsed"},
                                          {".txt", Format::text, "--summary"},
                                          {".svg", Format::svg, "--svg"},
                                          {".pb.gz", Format::pprof, "--pprof"},
                                          {".jfr", Format::jfr, "--jfr"},
                                          {".speedscope.json", Format::speedscope, "--speedscope"},
                                          {".hsr", Format::recording, ""}}};

const Ending& ending_for(Format format) {
  for (const Ending& ending : kEndings) {
    if (ending.format == format) return ending;
  }
  return kEndings.front();
}

std::string_view ending_of(std::string_view path) {
  const std::string_view name = base_name(path);
  for (const Ending& ending : kEndings) {
    if (name.ends_with(ending.text)) return ending.text;
  }
  return name.substr(std::min(name.rfind('.'), name.size()));
}

std::string timestamp(int64_t unix_seconds) {
  const time_t time = unix_seconds;
  tm local{};
  localtime_r(&time, &local);
  std::array<char, 32> text{};
  return {text.data(), strftime(text.data(), text.size(), "%Y%m%d-%H%M%S", &local)};
}

constexpr std::array<std::string_view, 4> kActionNames{"start", "stop", "dump", "status"};

bool is_stream(std::string_view path) {
  return path == "-" || (path.starts_with("/dev/") && !path.starts_with("/dev/shm/")) || path.starts_with("/proc/");
}

constexpr std::string_view kEscapable = ",\\ \t\r\n";

// Takes the first option off the agent's string.
GivenOption take_option(std::string_view& text) {
  const size_t name_end = std::min(text.find_first_of(",="), text.size());
  GivenOption option{std::string(trim(text.substr(0, name_end)))};
  size_t end = name_end;
  if (text.substr(name_end).starts_with('=') && option.name == "xlog") {
    end = std::min(text.find(",xlog="), text.size());
    option.value = trim(text.substr(name_end + 1, end - name_end - 1));
  } else if (text.substr(name_end).starts_with('=')) {
    std::string& value = option.value.emplace();
    size_t kept = 0;  // blanks around a value are dropped, unless they are escaped
    for (++end; end < text.size() && text[end] != ','; ++end) {
      const bool is_escape =
          text[end] == '\\' && end + 1 < text.size() && kEscapable.find(text[end + 1]) != std::string_view::npos;
      const bool is_blank = trim(text.substr(end, 1)).empty();
      if (is_escape) ++end;
      if (!is_blank || kept != 0) value += text[end];
      if (!is_blank) kept = value.size();
    }
    value.resize(kept);
  }
  text.remove_prefix(std::min(end + 1, text.size()));
  return option;
}

bool is_for_start_only(std::string_view name) {
  const OptionSpec* spec = find_option(option_table(), name);
  return spec != nullptr && spec->use != OptionSpec::Use::output;
}

// Replaces %{NAME} with that variable's value. As in async-profiler, one that is not set leaves {NAME}.
std::string with_variables(std::string_view pattern) {
  std::string expanded;
  while (!pattern.empty()) {
    const size_t close = pattern.starts_with("%{") ? pattern.find('}') : std::string_view::npos;
    const size_t size = close != std::string_view::npos ? close + 1 : pattern.starts_with("%%") ? 2 : 1;
    if (close == std::string_view::npos) {
      expanded += pattern.substr(0, size);
    } else {
      const char* value = std::getenv(std::string(pattern.substr(2, close - 2)).c_str());
      for (const char c : value != nullptr ? value : pattern.substr(1, close)) expanded.append(c == '%' ? 2 : 1, c);
    }
    pattern.remove_prefix(size);
  }
  return expanded;
}

}  // namespace

Result<Options> parse_agent_options(std::string_view text) {
  Result<AgentCommand> command = parse_agent_command(text);
  if (!command) return command.error();
  if (command->action != AgentCommand::Action::start) {
    return Error{quote(kActionNames[static_cast<size_t>(command->action)]) +
                 " is for a JVM that is running; remove it from the launch"};
  }
  return std::move(command->options);
}

std::string escape_option_value(std::string_view value) {
  std::string escaped;
  for (size_t at = 0; at < value.size(); ++at) {
    const bool is_at_edge = at == 0 || at + 1 == value.size();
    if (kEscapable.substr(0, is_at_edge ? kEscapable.size() : 2).find(value[at]) != std::string_view::npos)
      escaped += '\\';
    escaped += value[at];
  }
  return escaped;
}

Result<AgentCommand> parse_agent_command(std::string_view text, Options base) {
  AgentCommand command{.options = std::move(base)};
  std::string_view action;
  std::string for_start;
  std::vector<GivenOption> given;
  while (!text.empty()) {
    GivenOption option = take_option(text);
    if (option.name.empty() && !option.value) continue;
    if (const auto* known = std::find(kActionNames.begin(), kActionNames.end(), option.name);
        known != kActionNames.end() && !option.value) {
      if (!action.empty() && action != *known) {
        return Error{quote(action) + " and " + quote(*known) + " are two commands; give one at a time"};
      }
      action = *known;
      command.action = static_cast<AgentCommand::Action>(known - kActionNames.begin());
      continue;
    }
    if (option.name == "file" && option.value) option.value = with_variables(*option.value);
    given.push_back(std::move(option));
    if (is_for_start_only(given.back().name)) for_start = given.back().name;
  }
  const bool is_start = command.action == AgentCommand::Action::start;
  if (!is_start && !for_start.empty()) {
    return Error{"option " + quote(for_start) + " cannot change during a run; give it to 'start', not " +
                 quote(action) +
                 (event_named(for_start) ? ", or write " + quote("event=" + for_start) + " to show it" : "")};
  }
  Status status = apply_options(command.options, given, is_start ? Purpose::record : Purpose::show);
  if (status && is_start) status = check_events_for_start(command.options);
  if (!status) return status.error();
  return command;
}

Result<Format> output_format(const Options& options) {
  const std::string_view ending = ending_of(options.file);
  if (options.format && ending == ".hsr") {
    return Error{quote(options.file) + " is the name of the recording; give the output another ending"};
  }
  if (options.format) return *options.format;
  std::vector<std::string_view> known;
  for (const Ending& candidate : kEndings) {
    if (candidate.text == ending) return candidate.format;
    known.push_back(candidate.text);
  }
  if (is_stream(options.file)) return Format::text;
  const std::string stem = options.file.substr(0, options.file.size() - ending.size());
  const std::optional<std::string_view> meant = ending.empty() ? ".html" : near_match(ending, known);
  return Error{"no format has the ending of " + quote(options.file) +
               (meant ? "; did you mean " + quote(stem + std::string(*meant)) + "? The" : "; the") +
               " endings are .html, .collapsed, .folded, .txt, .svg, .pb.gz, .jfr, .speedscope.json and .hsr, or name "
               "a format, such as 'summary'"};
}

std::string default_file(std::optional<Format> format) {
  return "hotseam-%p" + std::string(ending_for(format.value_or(Format::html)).text);
}

Result<std::string> expand_file_pattern(std::string_view pattern, int pid, int64_t unix_seconds) {
  std::string path;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '%') {
      path += pattern[i];
      continue;
    }
    const std::string_view code = pattern.substr(i++, 2);
    if (code == "%p") {
      path += std::to_string(pid);
    } else if (code == "%t") {
      path += timestamp(unix_seconds);
    } else if (code == "%%") {
      path += '%';
    } else {
      return Error{
          "unknown pattern " + quote(code) + " in " + quote(pattern) +
          (code == "%{" ? "; in a flag, let the shell put in the variable" : "; use %p (pid), %t (time) or %%")};
    }
  }
  return path;
}

std::string recording_path_for(std::string_view output) {
  output.remove_suffix(ending_of(output).size());
  return std::string(output) + ".hsr";
}

std::vector<std::string> view_flags(const Options& options) {
  std::vector<std::string> flags;
  if (options.format) flags.emplace_back(ending_for(*options.format).flag);
  if (options.view.event != Event::cpu || sampled_events(options.sampling).size() > 1) {
    flags.push_back("--event=" + name_of(options.sampling, options.view.event));
  }
  if (options.view.live) flags.emplace_back("--live");
  for (const OptionSpec& spec : option_table()) {
    if (spec.view_switch != nullptr && options.view.*spec.view_switch) flags.push_back("--" + std::string(spec.name));
  }
  if (!options.view.title.empty()) flags.push_back("--title=" + options.view.title);
  for (const std::string& pattern : options.view.include) flags.push_back("--include=" + pattern);
  for (const std::string& pattern : options.view.exclude) flags.push_back("--exclude=" + pattern);
  if (options.view.from_ns != 0) flags.push_back("--from=" + std::to_string(options.view.from_ns) + "ns");
  if (options.view.to_ns != UINT64_MAX) flags.push_back("--to=" + std::to_string(options.view.to_ns) + "ns");
  for (const std::string& pattern : options.view.thread_patterns) flags.push_back("--thread=" + pattern);
  for (const std::string& path : options.view.sources) flags.push_back("--source=" + path);
  for (const std::string& folder : options.view.debug_dirs) flags.push_back("--debug-dir=" + folder);
  if (options.quiet) flags.emplace_back("--quiet");
  return flags;
}

}  // namespace hotseam
