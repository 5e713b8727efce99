#include "output/text/report.hpp"

#include <memory>

#include "base/units.hpp"
#include "cli/convert/inputs.hpp"
#include "cli/convert/terminal.hpp"
#include "cli/flags/commands.hpp"
#include "recording/narrow.hpp"

namespace hotseam::cli {
namespace {

struct ReportArguments {
  std::vector<std::string> inputs;
  std::vector<Command::GivenOption> options;
  std::string rows = "10";
  bool json = false;
};

Result<int> report(const ReportArguments& arguments) {
  if (arguments.inputs.empty()) return Error{"nothing to report on; write hotseam report RECORDING.hsr"};
  const Result<uint64_t> rows = parse_number(arguments.rows, 1, 1'000'000);
  if (!rows) return Error{"bad --top: " + rows.error().message};
  Result<Options> options = options_from(arguments.options, Purpose::show);
  if (!options) return options.error();
  if (const Status there = check_debug_dirs(options->view); !there) return there.error();
  ViewOptions& view = options->view;
  if (view.wants_tree() && arguments.json) return Error{"--tree and --callers write text; leave --json out"};
  if (view.has_patterns() && !view.wants_tree()) {
    return Error{
        "a report is about all stacks, and takes patterns only with --tree or --callers; for the findings of "
        "some stacks, run hotseam convert with -f -"};
  }
  const Progress progress(*options);
  Result<recording::Recording> recording = open_inputs(arguments.inputs, options->view);
  if (!recording) return recording.error();
  if (view.wants_tree()) {
    view.event = recording->run.main_event;
    OpenRecording opened{.file = {std::move(*recording)}};
    const Status written = write_conversion(opened, *options, Format::text, "", false);
    return written ? Result<int>(0) : written.error();
  }
  if (const Status narrowed = recording::narrow(*recording, options->view); !narrowed) {
    return Error{"the input " + narrowed.error().message};
  }

  Progress::step("analyzing");
  const Report report = build_report(build_profile(std::move(*recording)));
  const Status written =
      write_output("-", arguments.json ? output::write_report_json(report) : output::write_report_text(report, *rows));
  if (!written) return written.error();
  return 0;
}

}  // namespace

Action define_report(Command command) {
  const auto arguments = std::make_shared<ReportArguments>();
  command.add_operands(
      "INPUT", arguments->inputs,
      "recordings, JFR or collapsed stacks, gzipped or not, or - for standard input; several are merged");
  command.add_table_options(OptionSpec::Use::input, arguments->options);
  command.add_table_options({"from", "to", "thread", "label", "span", "latency", "debug-dir", "debuginfod"},
                            arguments->options);
  command.add_table_options({"tree", "callers", "rows", "idle", "include", "require", "exclude"}, arguments->options);
  command.add_switch("--json", arguments->json, "print everything as JSON");
  command.add_value("--top", arguments->rows, "N", "rows in each ranking of the text (default 10)");
  return [arguments] { return report(*arguments); };
}

}  // namespace hotseam::cli
