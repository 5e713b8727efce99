#include <memory>

#include "cli/commands.hpp"
#include "cli/conversion.hpp"

namespace hotseam::cli {
namespace {

struct ConvertArguments {
  std::vector<Command::GivenOption> options;
  std::string input;
  bool finish = false;
};

Result<int> convert(const ConvertArguments& arguments) {
  Result<Options> options = options_from(arguments.options);
  if (!options) return options.error();
  const std::string& input = arguments.input;
  if (input.empty()) return Error{"nothing to convert; write hotseam convert RECORDING.hsr -f OUTPUT"};
  if (input == "-" && arguments.finish) return Error{"--finish cannot add to standard input; name the recording"};
  const Result<Format> format = settle_output(*options, input);
  if (!format) return format.error();

  Result<OpenRecording> opened = open_recording(input);
  if (!opened) return opened.error();
  const std::string finish_chunk = add_symbols(opened->file, arguments.finish);
  const Status written = write_conversion(*opened, *options, *format, finish_chunk, arguments.finish);
  if (!written) return written.error();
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
