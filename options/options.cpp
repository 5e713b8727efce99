#include "options/options.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/figures.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "options/events.hpp"
#include "options/table.hpp"

namespace hotseam {
namespace {

std::vector<std::string_view> known_endings() {
  std::vector<std::string_view> endings;
  for (const FormatKind& kind : kFormatKinds) endings.insert(endings.end(), kind.endings.begin(), kind.endings.end());
  std::erase(endings, "");
  return endings;
}

std::string_view ending_of(std::string_view path) {
  const std::string_view name = base_name(path);
  for (const std::string_view ending : known_endings()) {
    if (name.ends_with(ending)) return ending;
  }
  return name.substr(std::min(name.rfind('.'), name.size()));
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
                     " is for a JVM that is running; remove it from the launch",
                 Error::Kind::mistaken_option};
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
        return Error{quote(action) + " and " + quote(*known) + " are two commands; give one at a time",
                     Error::Kind::mistaken_option};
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
                     (event_named(for_start) ? ", or write " + quote("event=" + for_start) + " to show it" : ""),
                 Error::Kind::mistaken_option};
  }
  Status status = apply_options(command.options, given, is_start ? Purpose::record : Purpose::show);
  if (status && is_start) status = check_events_for_start(command.options);
  if (!status) return Error{status.error().message, Error::Kind::mistaken_option};
  return command;
}

Result<Format> output_format(const Options& options) {
  const std::string_view ending = ending_of(options.file);
  if (options.format && ending == ".hsr") {
    return Error{quote(options.file) + " is the name of the recording; give the output another ending",
                 Error::Kind::mistaken_option};
  }
  if (options.format) return *options.format;
  for (const FormatKind& kind : kFormatKinds) {
    if (!ending.empty() && (kind.endings[0] == ending || kind.endings[1] == ending)) return kind.format;
  }
  const std::vector<std::string_view> known = known_endings();
  if (is_stream(options.file)) return Format::text;
  const std::string stem = options.file.substr(0, options.file.size() - ending.size());
  const std::optional<std::string_view> meant = ending.empty() ? ".html" : near_match(ending, known);
  return Error{"no format has the ending of " + quote(options.file) +
                   (meant ? "; did you mean " + quote(stem + std::string(*meant)) + "? The" : "; the") +
                   " endings are " + list_some({known.begin(), known.end()}, known.size()) +
                   ", or name a format, such as 'summary'",
               Error::Kind::mistaken_option};
}

std::string default_file(std::optional<Format> format) {
  return "hotseam-%p" + std::string(kind_of(format.value_or(Format::html)).endings[0]);
}

std::string recording_path_for(std::string_view output) {
  output.remove_suffix(ending_of(output).size());
  return std::string(output) + ".hsr";
}

std::string absolute_source(std::string_view place) {
  return place == kJdkPlace ? std::string(place) : absolute_path(std::string(place));
}

std::vector<std::string> view_flags(const Options& options) {
  std::vector<std::string> flags;
  for (const GivenOption& option : view_options_of(options)) flags.push_back("--" + option.text());
  return flags;
}

}  // namespace hotseam
