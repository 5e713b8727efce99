#include <fmt/core.h>

#include <memory>

#include "base/text.hpp"
#include "cli/convert/conversion.hpp"
#include "cli/convert/inputs.hpp"
#include "cli/convert/terminal.hpp"
#include "cli/diff/groups.hpp"
#include "log/log.hpp"
#include "output/diff/wording.hpp"
#include "output/diff/writers.hpp"
#include "recording/narrow.hpp"

namespace hotseam::cli {
namespace {

using hotseam::diff::Comparison;

struct DiffInput {
  std::string name;
  recording::Recording recording;
};
using DiffInputs = hotseam::diff::Both<DiffInput>;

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
  EventChoice choice;
  for (const auto& [name, recording] : inputs) {
    if (Status added = choice.add(name, recording.run, options.view); !added) return added;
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

Result<std::string> render_diff(const Comparison& comparison, DiffFormat format, const ViewOptions& view, size_t rows) {
  if (format == DiffFormat::json) return output::diff::write_json(comparison);
  if (format == DiffFormat::markdown) return output::diff::write_markdown(comparison, rows);
  if (view.wants_tree()) return output::diff::write_tree(comparison);
  if (format == DiffFormat::text) return output::diff::write_text(comparison, rows);
  if (format == DiffFormat::html) return output::diff::write_page(comparison, view);
  if (format == DiffFormat::svg) return output::diff::write_svg(comparison, view);
  if (const double factor = output::diff::column_factor(comparison); factor != 1) {
    log::note(fmt::format("the first column is A's counts times {:.4g}, so that the columns compare as {}", factor,
                          output::diff::basis_text(comparison.basis)));
  }
  return output::diff::write_columns(comparison);
}

Result<int> compare_two(const DiffArguments& arguments, DiffRequest& request) {
  auto& [options, settings, format, rows] = request;
  if (arguments.inputs.empty() || arguments.inputs.size() > 2) {
    return Error{"diff takes two profiles, as in hotseam diff A B, or groups of runs after --before and --after"};
  }
  const Progress progress(options);
  Result<DiffInputs> inputs = open_both(arguments.inputs, options.view);
  if (!inputs) return inputs.error();
  if (const Status applied = apply_view(*inputs, options); !applied) return applied.error();
  const bool is_tree = options.view.wants_tree();
  settings.options = options.view;
  settings.options.reverse &= options.view.callers.empty();
  settings.is_picture = format == DiffFormat::html || format == DiffFormat::svg;
  settings.wants_graph = is_tree || settings.is_picture || format == DiffFormat::collapsed;
  Progress::step("comparing");
  const auto side = [&](DiffInput& input) {
    return hotseam::diff::Input{input.name, build_profile(std::move(input.recording))};
  };
  const Result<Comparison> comparison = hotseam::diff::compare({side((*inputs)[0]), side((*inputs)[1])}, settings);
  if (!comparison) return comparison.error();

  // The text on a terminal has them already.
  if (is_tree || options.file != "-" || format != DiffFormat::text) {
    for (const std::string& caveat : output::diff::caveats_of(*comparison)) log::warning(caveat);
  }
  const Result<std::string> contents = render_diff(*comparison, format, options.view, rows);
  if (!contents) return contents.error();
  const Status written = write_output(options.file, *contents);
  if (!written) return written.error();
  if (options.file != "-") log::note("wrote " + options.file);
  return 0;
}

Result<int> run_diff(const DiffArguments& arguments) {
  Result<DiffRequest> request = request_from(arguments);
  if (!request) return request.error();
  const bool has_groups = !arguments.groups[0].empty() || !arguments.groups[1].empty() || !arguments.fail_above.empty();
  return has_groups ? compare_groups(arguments, *request) : compare_two(arguments, *request);
}

}  // namespace

Action define_diff(Command command) {
  const auto arguments = std::make_shared<DiffArguments>();
  command.add_operands("PROFILES", arguments->inputs,
                       "before and after: two recordings, JFR or collapsed files, or one file with two columns");
  command.add_list("--before", arguments->groups[0], "RUN", "several runs of the old program, in place of PROFILES");
  command.add_list("--after", arguments->groups[1], "RUN", "several runs of the new one");
  command.add_value("--fail-above", arguments->fail_above, "PERCENT",
                    "exit with 3 if the runs after are slower by more, as in 5%");
  command.add_switch("--absolute", arguments->absolute, "compare amounts, not shares: for runs that did the same work");
  command.add_switch("--per-second", arguments->per_second, "compare amounts per second: for runs under the same load");
  command.add_switch("--json", arguments->json, "write every row of the tables as JSON");
  command.add_switch("--markdown", arguments->markdown, "write Markdown, as for a pull request");
  command.add_value("--top", arguments->rows, "N", "rows in each ranking of the text (default 10)");
  command.add_values("--sum", arguments->sums, "PHASE+PHASE", "add a row for these GC phases together");
  command.add_value("--sample-weight", arguments->sample_weight, "N", "the count of one sample in a collapsed file");
  command.add_table_options(OptionSpec::Use::input, arguments->options);
  command.add_table_options(OptionSpec::Use::output, arguments->options);
  return [arguments] { return run_diff(*arguments); };
}

}  // namespace hotseam::cli
