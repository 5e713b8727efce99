#include <algorithm>
#include <memory>

#include "log/log.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/convert/inputs.hpp"
#include "cli/convert/sources.hpp"
#include "profile/events.hpp"
#include "output/input/properties.hpp"

namespace hotseam::cli {
namespace {

struct ConvertArguments {
  std::vector<Command::GivenOption> options;
  std::vector<std::string> inputs;
  bool finish = false;
};

// Collapsed stacks that are written as such again lose nothing.
void show_what_was_imported(const recording::Recording& recording, ViewOptions& view) {
  view.threads |= recording.properties.contains(output::input::kHadThreads);
  view.lines |= recording.properties.contains(output::input::kHadLines);
  view.annotate |= recording.properties.contains(output::input::kHadKinds);
}

Result<int> convert(const ConvertArguments& arguments) {
  Result<Options> options = options_from(arguments.options, Purpose::show);
  if (!options) return options.error();
  const std::vector<std::string>& inputs = arguments.inputs;
  if (inputs.empty() || inputs.front().empty())
    return Error{"nothing to convert; write hotseam convert RECORDING.hsr -f OUTPUT"};
  const std::string& input = inputs.front();
  const bool is_single = inputs.size() == 1;
  if (!is_single && arguments.finish) return Error{"--finish takes one recording at a time; run it on each"};
  if (input == "-" && arguments.finish) return Error{"--finish cannot add to standard input; name the recording"};
  if (const Status there = check_debug_dirs(options->view); !there) return there.error();
  const bool names_output = !options->file.empty();
  const Result<Format> format = settle_output(*options, inputs);
  // A page that is given as input would be its own output, and then what it is matters more.
  if (!format && names_output) return format.error();

  Result<OpenRecording> opened = open_for_conversion(inputs, options->view);
  if (!opened) return opened.error();
  if (!format) return format.error();
  if (arguments.finish && !opened->is_as_stored) {
    return Error{"--finish cannot add to " + quote(input) + ", which is no plain .hsr file; leave the option out"};
  }
  const recording::Recording& recording = opened->file.recording;
  const bool names_event = std::any_of(arguments.options.begin(), arguments.options.end(),
                                       [](const GivenOption& option) { return option.name == "event"; });
  if (!names_event) options->view.event = output::main_event(recording);
  if (const Status has = output::check_view(recording, options->view, options->sampling.perf_event); !has) {
    return Error{(is_single ? quote(input) : "the sum of the inputs") + " " + has.error().message};
  }
  if (*format == Format::collapsed) show_what_was_imported(recording, options->view);
  if (const Status usable = check_sources(options->view, *format, recording); !usable) return usable.error();
  const std::string finish_chunk = add_symbols(opened->file, arguments.finish, options->view);
  const Status written = write_conversion(*opened, *options, *format, finish_chunk, arguments.finish);
  if (!written) return written.error();
  if (const std::string others = output::other_views(recording, options->view);
      !others.empty() && *format != Format::recording && *format != Format::jfr && *format != Format::html) {
    log::note("that shows " + std::string(options->view.live ? "live " : "") +
              output::recorded_name(recording, options->view.event) +
              "; for the recording's other views, run hotseam convert " + (is_single ? shell_word(input) : "again") +
              " with " + (others.find(',') == std::string::npos ? "" : "one of ") + others);
  }
  return 0;
}

}  // namespace

Action define_convert(Command command) {
  const auto arguments = std::make_shared<ConvertArguments>();
  command.add_operands("INPUT", arguments->inputs,
                       "recordings or collapsed stacks, gzipped or not, or - for standard input; several are merged");
  command.add_table_options(OptionSpec::Use::input, arguments->options);
  command.add_table_options(OptionSpec::Use::output, arguments->options);
  command.add_switch("--finish", arguments->finish,
                     "look the symbols up afresh and add them to the recording, so that it opens anywhere");
  return [arguments] { return convert(*arguments); };
}

}  // namespace hotseam::cli
