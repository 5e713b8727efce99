#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "base/file.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/convert/conversion.hpp"
#include "cli/convert/inputs.hpp"
#include "cli/convert/terminal.hpp"
#include "cli/flags/commands.hpp"
#include "log/log.hpp"
#include "output/diff/wording.hpp"
#include "output/diff/writers.hpp"
#include "recording/narrow.hpp"

namespace hotseam::cli {
namespace {

using hotseam::diff::Basis;
using hotseam::diff::Comparison;

struct DiffInput {
  std::string name;
  recording::Recording recording;
};
using DiffInputs = hotseam::diff::Both<DiffInput>;

struct DiffArguments {
  std::vector<Command::GivenOption> options;
  std::vector<std::string> inputs;
  std::vector<std::string> sums;
  std::string rows = "10";
  std::string sample_weight;
  bool absolute = false;
  bool per_second = false;
  bool json = false;
};

// Returns no format for JSON.
using DiffFormat = std::optional<Format>;

Result<DiffFormat> settle_diff_output(Options& options, const DiffArguments& arguments) {
  if (options.file.empty()) options.file = "-";
  const std::string& file = options.file;
  if (arguments.json && options.format) return Error{"--json and another format were both asked for; give one"};
  DiffFormat format = options.format;
  if (!arguments.json && !format) {
    const Result<Format> by_ending = file == "-" ? Format::text : output_format(options);
    if (by_ending) format = *by_ending;
    if (!by_ending && !file.ends_with(".json")) format = Format::recording;
  }
  constexpr std::array kFormats{Format::text, Format::html, Format::svg, Format::collapsed};
  if (format && std::find(kFormats.begin(), kFormats.end(), *format) == kFormats.end()) {
    return Error{
        "a comparison cannot be written in that format; its endings are .html, .svg, .collapsed, .txt and .json"};
  }
  if (file == "-") return format;
  for (const std::string& input : arguments.inputs) {
    if (through_links(input) == through_links(file)) {
      return Error{"the output would replace " + quote(input) + "; name another with -f"};
    }
  }
  if (const Status writable = check_writable(file); !writable) return writable.error();
  return format;
}

Result<DiffInputs> open_both(const std::vector<std::string>& paths, const ViewOptions& view) {
  if (paths.size() == 2 && paths[0] == "-" && paths[1] == "-") return Error{"only one side can be standard input"};
  DiffInputs inputs;
  for (size_t side = 0; side < paths.size(); ++side) {
    const std::string& path = paths[side];
    Result<Input> input = open_input(path, view);
    if (!input) return input.error();
    if (paths.size() == 1 && input->before) {
      return DiffInputs{{{path + " (first column)", std::move(*input->before)},
                         {path + " (second column)", std::move(input->recording)}}};
    }
    if (paths.size() == 1) return Error{quote(path) + " holds one profile; name a second, as in hotseam diff A B"};
    if (input->before) return Error{quote(path) + " has two columns, and so both sides; give it alone"};
    inputs[side] = {path, std::move(input->recording)};
  }
  return inputs;
}

// Settles the event, and narrows both.
Status apply_view(DiffInputs& inputs, Options& options) {
  std::string chosen;
  for (auto& [name, recording] : inputs) {
    if (!options.view.event_option.empty() || !recording.run.has_times()) continue;
    options.view.event = recording.run.main_event;
    const std::string event = recording.run.events.name_of(options.view.event);
    if (!chosen.empty() && event != chosen) {
      return Error{fmt::format("{} is a profile of {} and {} one of {}; choose an event that both have with -e",
                               quote(inputs[0].name), chosen, quote(name), event)};
    }
    chosen = event;
  }
  const bool has_events = inputs[0].recording.run.has_times() || inputs[1].recording.run.has_times();
  for (auto& [name, recording] : inputs) {
    Status status = kOk;
    if (!has_events || recording.run.has_times()) {
      status = check_view(recording, options.view);
    }
    if (status) status = recording::narrow(recording, options.view);
    if (!status) return Error{quote(name) + " " + status.error().message};
  }
  return kOk;
}

Result<hotseam::diff::Settings> settings_from(const DiffArguments& arguments) {
  if (arguments.absolute && arguments.per_second) return Error{"--absolute and --per-second exclude each other"};
  hotseam::diff::Settings settings{.sums = arguments.sums};
  if (arguments.absolute) settings.basis = Basis::absolute;
  if (arguments.per_second) settings.basis = Basis::per_second;
  if (!arguments.sample_weight.empty()) {
    const Result<uint64_t> weight = parse_number(arguments.sample_weight, 1, UINT64_MAX);
    if (!weight) return Error{"bad --sample-weight: " + weight.error().message};
    settings.sample_weight = *weight;
  }
  return settings;
}

Result<std::string> render_diff(const Comparison& comparison, DiffFormat format, const ViewOptions& view, size_t rows) {
  if (!format) return output::diff::write_json(comparison);
  if (view.wants_tree()) return output::diff::write_tree(comparison);
  if (format == Format::text) return output::diff::write_text(comparison, rows);
  if (format == Format::html) return output::diff::write_page(comparison, view);
  if (format == Format::svg) return output::diff::write_svg(comparison, view);
  if (const double factor = output::diff::column_factor(comparison); factor != 1) {
    log::note(fmt::format("the first column is A's counts times {:.4g}, so that the columns compare as {}", factor,
                          output::diff::basis_text(comparison.basis)));
  }
  return output::diff::write_columns(comparison);
}

Result<int> diff(const DiffArguments& arguments) {
  Result<Options> options = options_from(arguments.options, Purpose::show);
  if (!options) return options.error();
  if (const Status there = check_debug_dirs(options->view); !there) return there.error();
  if (arguments.inputs.empty() || arguments.inputs.size() > 2) {
    return Error{"diff takes two profiles, as in hotseam diff A B; hotseam convert merges several into one"};
  }
  Result<hotseam::diff::Settings> settings = settings_from(arguments);
  if (!settings) return settings.error();
  const Result<uint64_t> rows = parse_number(arguments.rows, 1, 1'000'000);
  if (!rows) return Error{"bad --top: " + rows.error().message};
  const Result<DiffFormat> format = settle_diff_output(*options, arguments);
  if (!format) return format.error();
  if (!options->view.sources.empty()) log::warning("a comparison shows no source text, so --source has no effect");

  const Progress progress(*options);
  Result<DiffInputs> inputs = open_both(arguments.inputs, options->view);
  if (!inputs) return inputs.error();
  if (const Status applied = apply_view(*inputs, *options); !applied) return applied.error();
  const bool is_tree = options->view.wants_tree();
  settings->options = options->view;
  settings->options.reverse &= options->view.callers.empty();
  settings->wants_graph = is_tree || (*format && *format != Format::text);
  settings->is_picture = *format == Format::html || *format == Format::svg;
  Progress::step("comparing");
  const auto side = [&](DiffInput& input) {
    return hotseam::diff::Input{input.name, build_profile(std::move(input.recording))};
  };
  const Result<Comparison> comparison = hotseam::diff::compare({side((*inputs)[0]), side((*inputs)[1])}, *settings);
  if (!comparison) return comparison.error();

  // The text on a terminal has them already.
  if (is_tree || options->file != "-" || *format != Format::text) {
    for (const std::string& caveat : output::diff::caveats_of(*comparison)) log::warning(caveat);
  }
  const Result<std::string> contents = render_diff(*comparison, *format, options->view, *rows);
  if (!contents) return contents.error();
  const Status written = write_output(options->file, *contents);
  if (!written) return written.error();
  if (options->file != "-") log::note("wrote " + options->file);
  return 0;
}

}  // namespace

Action define_diff(Command command) {
  const auto arguments = std::make_shared<DiffArguments>();
  command.add_operands("PROFILES", arguments->inputs,
                       "before and after: two recordings or collapsed files, or one file with two columns");
  command.add_switch("--absolute", arguments->absolute, "compare amounts, not shares: for runs that did the same work");
  command.add_switch("--per-second", arguments->per_second, "compare amounts per second: for runs under the same load");
  command.add_switch("--json", arguments->json, "write every row of the tables as JSON");
  command.add_value("--top", arguments->rows, "N", "rows in each ranking of the text (default 10)");
  command.add_values("--sum", arguments->sums, "PHASE+PHASE", "add a row for these GC phases together");
  command.add_value("--sample-weight", arguments->sample_weight, "N", "the count of one sample in a collapsed file");
  command.add_table_options(OptionSpec::Use::input, arguments->options);
  command.add_table_options(OptionSpec::Use::output, arguments->options);
  return [arguments] { return diff(*arguments); };
}

}  // namespace hotseam::cli
