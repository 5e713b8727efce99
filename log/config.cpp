#include "log/config.hpp"

#include <algorithm>

#include "base/file_pattern.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace hotseam::xlog {
namespace {

using Names = std::vector<std::string_view>;
using Kind = OutputSpec::Kind;

constexpr std::string_view kPutLast = " (xlog= takes all that follows it, so other options go before it)";

bool has_name(const Names& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

Error no_such(std::string_view what, std::string_view word, const Names& known) {
  return Error{"no " + std::string(what) + " " + quote(word) + suggestion(word, known, "see xlog=help")};
}

// Colons inside double quotes belong to a file's name.
Result<Names> split_fields(std::string_view value) {
  Names fields;
  size_t start = 0;
  bool is_quoted = false;
  for (size_t i = 0; i < value.size(); ++i) {
    if (value[i] == '"') is_quoted = !is_quoted;
    if (value[i] != ':' || is_quoted) continue;
    fields.push_back(value.substr(start, i - start));
    start = i + 1;
  }
  fields.push_back(value.substr(start));
  if (is_quoted) return Error{"a quotation mark is not closed"};
  if (fields.size() > 4) return Error{"too many colons; write SELECTIONS:OUTPUT:DECORATORS:OPTIONS"};
  fields.resize(4);
  return fields;
}

Status check_tags(const Names& tags, bool may_be_an_option) {
  Names known;
  for (const TagSetSpec& set : kTagSets) {
    for (const std::string_view tag : split(set.name, '+')) known.push_back(tag);
  }
  for (const std::string_view tag : tags) {
    if (!has_name(known, tag))
      return Error{no_such("tag", tag, known).message.append(may_be_an_option ? kPutLast : "")};
    if (std::count(tags.begin(), tags.end(), tag) > 1) return Error{"the tag " + quote(tag) + " is there twice"};
  }
  return kOk;
}

// TAG[+TAG...][*][=LEVEL], or all[=LEVEL].
Status apply_selection(Levels& levels, std::string_view selection, bool is_first) {
  const size_t equals = selection.find('=');
  const std::string_view written = selection.substr(0, equals);
  const bool is_all = written == "all";
  const bool has_star = written.ends_with('*');
  const Names tags = is_all ? Names{} : split(written.substr(0, written.size() - (has_star ? 1 : 0)), '+');
  if (Status known = check_tags(tags, !is_first); !known) return known;

  const std::string_view level_name = equals == std::string_view::npos ? "info" : selection.substr(equals + 1);
  const auto* level = std::find(kLevelNames.begin(), kLevelNames.end(), level_name);
  if (level == kLevelNames.end()) return no_such("level", level_name, {kLevelNames.begin(), kLevelNames.end()});

  Names set_names;
  bool matched = false;
  for (size_t i = 0; i < kTagSets.size(); ++i) {
    set_names.push_back(kTagSets[i].name);
    const Names set = split(kTagSets[i].name, '+');
    if (!is_all && !has_star && set.size() != tags.size()) continue;
    if (!std::all_of(tags.begin(), tags.end(), [&](std::string_view tag) { return has_name(set, tag); })) continue;
    levels[i] = static_cast<Level>(level - kLevelNames.begin());
    matched = true;
  }
  if (matched) return kOk;
  // A lone tag is always part of some set.
  return no_such("tag set", written, tags.size() == 1 ? Names{std::string(written) + "*"} : set_names);
}

// Between the quotation marks, two more stand for one.
Result<std::string> unquoted(std::string_view text) {
  const Error misplaced{"quotation marks go around the whole of the file's name"};
  if (text.size() < 2 || !text.starts_with('"') || !text.ends_with('"')) return misplaced;
  text = text.substr(1, text.size() - 2);
  std::string name;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"' && (++at == text.size() || text[at] != '"')) return misplaced;
    name += text[at];
  }
  return name;
}

Result<OutputSpec> parse_output(std::string_view text) {
  if (text.empty() || text == "stdout" || text == "#0") return OutputSpec{Kind::standard_output};
  if (text == "stderr" || text == "#1") return OutputSpec{Kind::standard_error};
  const bool is_quoted = text.find('"') != std::string_view::npos;
  if (!is_quoted && text.find(',') != std::string_view::npos) {
    return Error{"the output " + quote(text) + " has a comma; put such a name in double quotes" +
                 std::string(kPutLast)};
  }
  if (text.starts_with("file=")) {
    text.remove_prefix(5);
  } else if (text.starts_with('#') || text.find('=') < text.find('"')) {
    return Error{"no output " + quote(text) + "; write stdout, stderr or file=NAME"};
  }
  const Result<std::string> name = is_quoted ? unquoted(text) : std::string(text);
  if (!name) return name.error();
  if (name->empty()) return Error{"the file has no name; write file=NAME"};
  if (const Result<std::string> path = expand_file_pattern(*name, 0, 0); !path) return path.error();
  return OutputSpec{Kind::file, *name};
}

Result<Decorators> parse_decorators(const std::string& text) {
  Decorators decorators;
  if (text == "none") return decorators;
  Names known;
  for (const DecoratorName& name : kDecoratorNames) known.insert(known.end(), {name.full, name.brief});
  const std::string_view list = text.empty() ? "uptime,level,tags" : std::string_view(text);
  for (const std::string_view word : split(list, ',')) {
    if (word == "none") return Error{"'none' cannot go with other decorators"};
    const auto found = std::find(known.begin(), known.end(), word);
    if (found == known.end()) return no_such("decorator", word, known);
    decorators.set((found - known.begin()) / 2);
  }
  return decorators;
}

Status apply_output_options(OutputSpec& output, const std::string& text) {
  if (text.empty()) return kOk;
  if (output.kind != Kind::file) return Error{"only a file takes " + quote(text) + "; name one with file=NAME"};
  for (const std::string_view option : split(text, ',')) {
    const std::string_view name = option.substr(0, option.find('='));
    const std::string_view value = option.substr(std::min(name.size() + 1, option.size()));
    const bool is_count = name == "filecount";
    if (!is_count && name != "filesize") {
      return Error{no_such("output option", name, {"filecount", "filesize"}).message.append(kPutLast)};
    }
    const Result<uint64_t> number = is_count ? parse_number(value, 0, 1000) : parse_size(value);
    if (!number) return number.error();
    (is_count ? output.rotation.file_count : output.rotation.file_size) = *number;
  }
  return kOk;
}

}  // namespace

Status configure(Config& config, std::string_view value) {
  if (value == "help") config.wants_help = true;
  if (value == "disable") config.outputs.clear();
  if (value == "help" || value == "disable") return kOk;

  const Result<Names> fields = split_fields(value);
  if (!fields) return fields.error();
  Result<OutputSpec> output = parse_output((*fields)[1]);
  if (!output) return output.error();
  const auto earlier = std::find_if(config.outputs.begin(), config.outputs.end(), [&](const OutputSpec& other) {
    return other.kind == output->kind && other.file == output->file;
  });
  if (earlier != config.outputs.end()) *output = *earlier;

  const std::string selections = (*fields)[0].empty() ? "all" : lower_case((*fields)[0]);
  bool is_first = true;
  for (const std::string_view selection : split(selections, ',')) {
    if (Status applied = apply_selection(output->levels, selection, is_first); !applied) return applied;
    is_first = false;
  }
  const Result<Decorators> decorators = parse_decorators(lower_case((*fields)[2]));
  if (!decorators) return decorators.error();
  output->decorators = *decorators;
  if (Status applied = apply_output_options(*output, lower_case((*fields)[3])); !applied) return applied;

  (earlier != config.outputs.end() ? *earlier : config.outputs.emplace_back()) = *output;
  return kOk;
}

std::string value_for(const OutputSpec& output) {
  std::string value = "all=off";
  for (size_t i = 0; i < kTagSets.size(); ++i) {
    if (output.levels[i] == Level::off) continue;
    value.append(",").append(kTagSets[i].name).append("=").append(kLevelNames[static_cast<size_t>(output.levels[i])]);
  }
  if (output.kind == Kind::file) {
    value += ":file=\"";
    for (const char letter : output.file) value.append(letter == '"' ? 2 : 1, letter);
    value += '"';
  } else {
    value += output.kind == Kind::standard_output ? ":stdout" : ":stderr";
  }
  if (output.decorators.none()) value += ":none";
  const char* separator = ":";
  for (size_t i = 0; i < kDecoratorNames.size(); ++i) {
    if (output.decorators[i]) value.append(std::exchange(separator, ",")).append(kDecoratorNames[i].full);
  }
  if (output.kind != Kind::file) return value;
  return value + ":filecount=" + std::to_string(output.rotation.file_count) +
         ",filesize=" + std::to_string(output.rotation.file_size);
}

std::string help() {
  std::string text =
      "Usage: xlog=[SELECTIONS][:[OUTPUT][:[DECORATORS][:OPTIONS]]], or --xlog with the same value\n"
      "  xlog=disable forgets the earlier ones. In the agent's options, xlog= goes last.\n\n"
      "Selections, with commas between: TAG[+TAG...][*][=LEVEL] or all[=LEVEL]. The last that matches counts.\n"
      "  With *, every tag set that has these tags; without, the set of exactly these.\n\n"
      "Levels: off, error, warning, info (the default), debug, trace\n\nTag sets:\n";
  for (const TagSetSpec& set : kTagSets) {
    std::string name(set.name);
    name.resize(std::max<size_t>(name.size(), 20), ' ');
    text.append("  ").append(name).append(" ").append(set.help).append("\n");
  }
  text += "\nOutputs: stdout (the default), stderr, file=NAME with %p for the pid and %t for the time\n\nDecorators:";
  for (const DecoratorName& name : kDecoratorNames) {
    text.append(name.full == "timenanos" ? "\n  " : " ").append(name.full).append(" (").append(name.brief).append("),");
  }
  return text +
         " or none\n  The default is uptime,level,tags.\n\n"
         "Options of a file: filecount=5 (old files kept; 0 overwrites), filesize=20m (when to start the next)\n\n"
         "Example: xlog=sampler*=debug,unwind:file=hotseam-%p.log:time,tid,tags:filecount=2,filesize=1m\n";
}

}  // namespace hotseam::xlog
