#include <algorithm>
#include <memory>

#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/conversion.hpp"
#include "cli/sources.hpp"
#include "output/events.hpp"

namespace hotseam::cli {
namespace {

struct ConvertArguments {
  std::vector<Command::GivenOption> options;
  std::string input;
  bool finish = false;
};

Result<int> convert(const ConvertArguments& arguments) {
  Result<Options> options = options_from(arguments.options, Purpose::show);
  if (!options) return options.error();
  const std::string& input = arguments.input;
  if (input.empty()) return Error{"nothing to convert; write hotseam convert RECORDING.hsr -f OUTPUT"};
  if (input == "-" && arguments.finish) return Error{"--finish cannot add to standard input; name the recording"};
  const Result<Format> format = settle_output(*options, input);
  if (!format) return format.error();

  Result<OpenRecording> opened = open_recording(input);
  if (!opened) return opened.error();
  const recording::Recording& recording = opened->file.recording;
  const bool names_event = std::any_of(arguments.options.begin(), arguments.options.end(),
                                       [](const GivenOption& option) { return option.name == "event"; });
  if (!names_event) options->view.event = output::main_event(recording);
  if (const Status has = output::check_view(recording, options->view, options->sampling.perf_event); !has) {
    return Error{quote(input) + " " + has.error().message};
  }
  if (const Status usable = check_sources(options->view, *format, recording); !usable) return usable.error();
  const std::string finish_chunk = add_symbols(opened->file, arguments.finish);
  const Status written = write_conversion(*opened, *options, *format, finish_chunk, arguments.finish);
  if (!written) return written.error();
  if (const std::string others = output::other_views(recording, options->view);
      !others.empty() && *format != Format::recording) {
    log::note("that shows " + std::string(options->view.live ? "live " : "") +
              output::recorded_name(recording, options->view.event) +
              "; for the recording's other views, run hotseam convert " + shell_word(input) + " with " +
              (others.find(',') == std::string::npos ? "" : "one of ") + others);
  }
  return 0;
}

}  // namespace

Action define_convert(Command command) {
  const auto arguments = std::make_shared<ConvertArguments>();
  command.add_operand("RECORDING", arguments->input, "a .hsr file, or - for standard input");
  command.add_table_options(OptionSpec::Use::output, arguments->options);
  command.add_switch("--finish", arguments->finish,
                     "look the symbols up afresh and add them to the recording, so that it opens anywhere");
  return [arguments] { return convert(*arguments); };
}

}  // namespace hotseam::cli
