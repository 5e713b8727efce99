#include <memory>

#include "analysis/jit/running.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/convert/inputs.hpp"
#include "cli/convert/sources.hpp"
#include "cli/convert/terminal.hpp"
#include "cli/flags/commands.hpp"
#include "output/text/jit.hpp"
#include "output/text/listing.hpp"
#include "output/text/summary.hpp"

namespace hotseam::cli {
namespace {

struct AnnotateArguments {
  std::string input;
  std::string method;
  std::vector<Command::GivenOption> options;
  std::string top = "5";
  bool all = false;
  bool json = false;
};

// As with --callers, a part of a name will do if no whole name matches.
Result<code::Listings> find_listings(const Profile& profile, const AnnotateArguments& arguments, size_t most) {
  Result<code::Listings> found = code::list_code(profile, {arguments.method, most, arguments.all});
  if (!found || !found->all.empty() || arguments.method.empty()) return found;
  found = code::list_code(profile, {"*" + arguments.method + "*", most, arguments.all});
  if (!found || !found->all.empty()) return found;
  const View view = build_view(profile, {.event = found->event});
  const std::vector<bool> matches = frames_matching(view, "*" + arguments.method + "*", {});
  if (std::ranges::find(matches, true) == matches.end()) {
    return Error{"no function with samples has a name like " + quote(arguments.method) +
                 "; try a shorter part of the name, or leave it out for the hottest code"};
  }
  return Error{"no machine code of " + quote(arguments.method) +
               " has samples of its own: it ran interpreted, its time is in what it calls, or it is not among the 100 "
               "hottest native functions; see hotseam convert --callers"};
}

// What leads up to the code, for somebody who does not know yet where to look.
std::string write_hottest(const Profile& profile, size_t rows) {
  const ViewOptions options{.event = jit::running_event(profile.run)};
  const View view = build_view(profile, options);
  return output::write_charged_lines(view, select_samples(view, options), options, rows) +
         output::write_jit(jit::analyze(profile), rows) + "\nHottest machine code\n";
}

Result<int> annotate(const AnnotateArguments& arguments) {
  constexpr size_t kRegionsOfMethod = 5;
  if (arguments.input.empty()) return Error{"nothing to annotate; write hotseam annotate RECORDING.hsr METHOD"};
  const Result<uint64_t> most = parse_number(arguments.top, 1, 1'000'000);
  if (!most) return Error{"bad --top: " + most.error().message};
  Result<Options> options = options_from(arguments.options, Purpose::show);
  if (!options) return options.error();
  if (const Status there = check_debug_dirs(options->view); !there) return there.error();
  const Progress progress(*options);
  Result<recording::Recording> recording = open_inputs({arguments.input}, options->view);
  if (!recording) return recording.error();
  if (!recording->run.keeps_code) {
    return Error{quote(arguments.input) + " holds no machine code; record again with --asm, or the agent's option asm"};
  }
  Result<output::source::SourceFinder> sources = open_sources(recording->run, options->view.sources);
  if (!sources) return sources.error();
  options->view.event = jit::running_event(recording->run);
  if (const Status has = check_view(*recording, options->view); !has) {
    return Error{quote(arguments.input) + " " + has.error().message + "; record again with cpu"};
  }
  if (const Status prepared = prepare_view(*recording, options->view); !prepared) return prepared.error();

  Progress::step("disassembling");
  const Profile profile = build_profile(std::move(*recording));
  const Result<code::Listings> listings = find_listings(profile, arguments, *most);
  if (!listings) return listings.error();
  const bool is_overview = arguments.method.empty();
  const std::string text = arguments.json
                               ? output::write_listings_json(*listings, profile.run)
                               : (is_overview ? write_hottest(profile, *most) : "") +
                                     output::write_listings(*listings, is_overview ? 1 : kRegionsOfMethod,
                                                            options->view.sources.empty() ? nullptr : &*sources);
  const Status written = write_output("-", text);
  return written ? Result<int>(0) : written.error();
}

}  // namespace

Action define_annotate(Command command) {
  const auto arguments = std::make_shared<AnnotateArguments>();
  command.add_operand("INPUT", arguments->input, "a recording that was made with asm");
  command.add_operand(
      "METHOD", arguments->method,
      "a method, native function or stub; * matches any text (default: the hottest lines, calls and code)");
  command.add_switch("--all", arguments->all, "list all of the code, not only its hottest regions");
  command.add_value("--top", arguments->top, "N", "how many compilations, functions or stubs to list (default 5)");
  command.add_switch("--json", arguments->json, "print the instructions with their bytes as JSON");
  command.add_table_options({"source", "from", "to", "thread", "label", "span", "latency", "debug-dir", "debuginfod"},
                            arguments->options);
  return [arguments] { return annotate(*arguments); };
}

}  // namespace hotseam::cli
