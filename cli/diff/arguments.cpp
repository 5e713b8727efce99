#include "cli/diff/arguments.hpp"

#include <fmt/core.h>

#include "base/file.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/convert/conversion.hpp"
#include "log/log.hpp"

namespace hotseam::cli {
namespace {

Result<DiffFormat> diff_format(const Options& options, const DiffArguments& arguments) {
  if ((arguments.json ? 1 : 0) + (arguments.markdown ? 1 : 0) + (options.format ? 1 : 0) > 1) {
    return Error{std::string(arguments.json ? "--json" : "--markdown") +
                 " and another format were both asked for; give one"};
  }
  if (arguments.json || arguments.markdown) return arguments.json ? DiffFormat::json : DiffFormat::markdown;
  const std::string& file = options.file;
  const Result<Format> format = options.format ? *options.format : file == "-" ? Format::text : output_format(options);
  if (!format && file.ends_with(".json")) return DiffFormat::json;
  if (!format && file.ends_with(".md")) return DiffFormat::markdown;
  for (const auto& [own, general] : {std::pair(DiffFormat::text, Format::text),
                                     {DiffFormat::html, Format::html},
                                     {DiffFormat::svg, Format::svg},
                                     {DiffFormat::collapsed, Format::collapsed}}) {
    if (format && *format == general) return own;
  }
  return Error{
      "a comparison cannot be written in that format; its endings are .html, .svg, .collapsed, .txt, .md and .json"};
}

Status check_diff_output(const std::string& file, const DiffArguments& arguments) {
  if (file == "-") return kOk;
  for (const std::vector<std::string>& inputs : {arguments.inputs, arguments.groups[0], arguments.groups[1]}) {
    for (const std::string& input : inputs) {
      if (through_links(input) == through_links(file)) {
        return Error{"the output would replace " + quote(input) + "; name another with -f"};
      }
    }
  }
  return check_writable(file);
}

Result<diff::Settings> settings_from(const DiffArguments& arguments) {
  if (arguments.absolute && arguments.per_second) return Error{"--absolute and --per-second exclude each other"};
  diff::Settings settings{.sums = arguments.sums};
  if (arguments.absolute) settings.basis = diff::Basis::absolute;
  if (arguments.per_second) settings.basis = diff::Basis::per_second;
  if (!arguments.sample_weight.empty()) {
    const Result<uint64_t> weight = parse_number(arguments.sample_weight, 1, UINT64_MAX);
    if (!weight) return Error{"bad --sample-weight: " + weight.error().message};
    settings.sample_weight = *weight;
  }
  return settings;
}

}  // namespace

Result<DiffRequest> request_from(const DiffArguments& arguments) {
  Result<Options> options = options_from(arguments.options, Purpose::show);
  if (!options) return options.error();
  if (const Status there = check_debug_dirs(options->view); !there) return there.error();
  Result<diff::Settings> settings = settings_from(arguments);
  if (!settings) return settings.error();
  const Result<uint64_t> rows = parse_number(arguments.rows, 1, 1'000'000);
  if (!rows) return Error{"bad --top: " + rows.error().message};
  if (options->file.empty()) options->file = "-";
  const Result<DiffFormat> format = diff_format(*options, arguments);
  if (!format) return format.error();
  if (const Status writable = check_diff_output(options->file, arguments); !writable) return writable.error();
  if (!options->view.sources.empty()) log::warning("a comparison shows no source text, so --source has no effect");
  return DiffRequest{std::move(*options), std::move(*settings), *format, *rows};
}

Status EventChoice::add(const std::string& name, const RunInfo& run, ViewOptions& view) {
  if (!view.event_option.empty() || !run.has_times()) return kOk;
  view.event = run.main_event;
  const std::string event = run.events.name_of(view.event);
  if (event_.empty()) std::tie(first_name_, event_) = std::tie(name, event);
  if (event == event_) return kOk;
  return Error{fmt::format("{} is a profile of {} and {} one of {}; choose an event that both have with -e",
                           quote(first_name_), event_, quote(name), event)};
}

}  // namespace hotseam::cli
