#include "output/report/report.hpp"

#include <memory>

#include "base/option_values.hpp"
#include "cli/commands.hpp"
#include "cli/conversion.hpp"

namespace hotseam::cli {
namespace {

struct ReportArguments {
  std::string input;
  std::string rows = "10";
  bool json = false;
};

Result<int> report(const ReportArguments& arguments) {
  if (arguments.input.empty()) return Error{"nothing to report on; write hotseam report RECORDING.hsr"};
  const Result<uint64_t> rows = parse_number(arguments.rows, 1, 1'000'000);
  if (!rows) return Error{"bad --top: " + rows.error().message};
  Result<OpenRecording> opened = open_recording(arguments.input);
  if (!opened) return opened.error();
  add_symbols(opened->file, false);

  const output::Report report = output::build_report(opened->file.recording);
  const Status written =
      write_output("-", arguments.json ? output::write_report_json(report) : output::write_report_text(report, *rows));
  if (!written) return written.error();
  return 0;
}

}  // namespace

Action define_report(Command command) {
  const auto arguments = std::make_shared<ReportArguments>();
  command.add_operand("RECORDING", arguments->input, "a .hsr file, or - for standard input");
  command.add_switch("--json", arguments->json, "print everything as JSON");
  command.add_value("--top", arguments->rows, "N", "rows in each ranking of the text (default 10)");
  return [arguments] { return report(*arguments); };
}

}  // namespace hotseam::cli
