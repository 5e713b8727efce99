#include "output/report/report.hpp"

#include <memory>

#include "base/option_values.hpp"
#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "output/input/narrow.hpp"

namespace hotseam::cli {
namespace {

struct ReportArguments {
  std::vector<std::string> inputs;
  std::string from;
  std::string to;
  std::vector<std::string> threads;
  std::string rows = "10";
  bool json = false;
};

Result<Options> filters_of(const ReportArguments& arguments) {
  std::vector<Command::GivenOption> given;
  if (!arguments.from.empty()) given.push_back({"from", arguments.from});
  if (!arguments.to.empty()) given.push_back({"to", arguments.to});
  for (const std::string& pattern : arguments.threads) given.push_back({"thread", pattern});
  return options_from(given, Purpose::show);
}

Result<int> report(const ReportArguments& arguments) {
  if (arguments.inputs.empty()) return Error{"nothing to report on; write hotseam report RECORDING.hsr"};
  const Result<uint64_t> rows = parse_number(arguments.rows, 1, 1'000'000);
  if (!rows) return Error{"bad --top: " + rows.error().message};
  const Result<Options> filters = filters_of(arguments);
  if (!filters) return filters.error();
  Result<recording::Recording> recording = open_inputs(arguments.inputs);
  if (!recording) return recording.error();
  if (const Status narrowed = output::input::narrow(*recording, filters->view); !narrowed) {
    return Error{"the input " + narrowed.error().message};
  }

  const output::Report report = output::build_report(*recording);
  const Status written =
      write_output("-", arguments.json ? output::write_report_json(report) : output::write_report_text(report, *rows));
  if (!written) return written.error();
  return 0;
}

}  // namespace

Action define_report(Command command) {
  const auto arguments = std::make_shared<ReportArguments>();
  command.add_operands("INPUT", arguments->inputs,
                       "recordings or collapsed stacks, gzipped or not, or - for standard input; several are merged");
  command.add_value("--from", arguments->from, "TIME", "leave out what came earlier than this after the start");
  command.add_value("--to", arguments->to, "TIME", "leave out what came later than this after the start");
  command.add_values("--thread", arguments->threads, "PATTERN",
                     "keep only threads with such a name or tid; * matches any text");
  command.add_switch("--json", arguments->json, "print everything as JSON");
  command.add_value("--top", arguments->rows, "N", "rows in each ranking of the text (default 10)");
  return [arguments] { return report(*arguments); };
}

}  // namespace hotseam::cli
