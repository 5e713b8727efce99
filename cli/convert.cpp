#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "cli/convert/inputs.hpp"
#include "cli/convert/sources.hpp"
#include "cli/convert/terminal.hpp"
#include "cli/flags/commands.hpp"
#include "log/log.hpp"
#include "recording/event_totals.hpp"

namespace hotseam::cli {
namespace {

struct ConvertArguments {
  std::vector<Command::GivenOption> options;
  std::vector<std::string> inputs;
  bool finish = false;
};

// Collapsed stacks that are written as such again lose nothing.
void spell_as_the_input(const RunInfo& run, ViewOptions& view) {
  view.threads |= run.spelled_threads;
  view.lines |= run.spelled_lines;
  view.annotate |= run.has_tiers && !run.has_demangled_names;
}

// Empty if the recording has no other view.
std::string note_of_other_views(const recording::Recording& recording, const ViewOptions& view,
                                const std::string& input) {
  std::string others;
  const auto add = [&](const std::string& flags) { others += (others.empty() ? "-e " : ", -e ") + flags; };
  for (const recording::EventTotals& each : recorded_events(recording)) {
    const bool is_shown = each.event == view.event;
    if (!is_shown || view.live) add(each.name);
    if (each.tracks_live && !(is_shown && view.live)) add(each.name + " --live");
  }
  if (others.empty()) return "";
  return "that shows " + std::string(view.live ? "live " : "") + recording.run.events.name_of(view.event) +
         "; for the recording's other views, run hotseam convert " + input + " with " +
         (others.find(',') == std::string::npos ? "" : "one of ") + others;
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
  // An HTML input would also be the default output. Report first that it cannot be read, which is the real mistake.
  if (!format && names_output) return format.error();

  const Progress progress(*options);
  Result<OpenRecording> opened = open_for_conversion(inputs, options->view);
  if (!opened) return opened.error();
  if (!format) return format.error();
  if (arguments.finish && !opened->is_as_stored) {
    return Error{"--finish cannot add to " + quote(input) + ", which is no plain .hsr file; leave the option out"};
  }
  const recording::Recording& recording = opened->file.recording;
  if (options->view.event_option.empty()) options->view.event = recording.run.main_event;
  if (options->view.event_option == kBlameAlone && !recording.run.events.has(Event::lock) && !recording.spans.empty()) {
    options->view.event = Event::span_holders;
  }
  if (const Status has = check_view(recording, options->view); !has) {
    return Error{(is_single ? quote(input) : "the sum of the inputs") + " " + has.error().message};
  }
  if (*format == Format::collapsed) spell_as_the_input(recording.run, options->view);
  if (const Status usable = check_sources(options->view, *format, recording.run); !usable) return usable.error();
  const std::string others = note_of_other_views(recording, options->view, is_single ? shell_word(input) : "again");
  const std::string finish_chunk = add_symbols(opened->file, arguments.finish, options->view);
  const Status written = write_conversion(*opened, *options, *format, finish_chunk, arguments.finish);
  if (!written) return written.error();
  // A tree has filled the screen already.
  const bool has_all = has_trait(*format, options->view.picks_event ? kHasEveryEvent : kHasEveryEvent | kMayPickEvent);
  if (!others.empty() && !has_all && !options->view.wants_tree()) log::note(others);
  return 0;
}

}  // namespace

Action define_convert(Command command) {
  const auto arguments = std::make_shared<ConvertArguments>();
  command.add_operands(
      "INPUT", arguments->inputs,
      "recordings, JFR or collapsed stacks, gzipped or not, or - for standard input; several are merged");
  command.add_table_options(OptionSpec::Use::input, arguments->options);
  command.add_table_options(OptionSpec::Use::output, arguments->options);
  command.add_switch("--finish", arguments->finish,
                     "look the symbols up afresh and add them to the recording, so that it opens anywhere");
  return [arguments] { return convert(*arguments); };
}

}  // namespace hotseam::cli
