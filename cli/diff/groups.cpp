#include "cli/diff/groups.hpp"

#include <charconv>

#include "base/text.hpp"
#include "cli/convert/inputs.hpp"
#include "cli/convert/terminal.hpp"
#include "log/log.hpp"
#include "output/diff/groups.hpp"
#include "recording/narrow.hpp"

namespace hotseam::cli {
namespace {

constexpr int kRegressionStatus = 3;
constexpr std::string_view kUsualThreshold = "5%";

// A bare 0.05 could mean either of two things.
Result<double> parse_threshold(std::string_view text) {
  double percent = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), percent, std::chars_format::fixed);
  if (error == std::errc() && trim({end, text.end()}) == "%" && percent >= 0 && percent <= 1e6) return percent / 100;
  return Error{"bad --fail-above " + quote(text) + "; write a percentage with its sign, as in 5% or 2.5%"};
}

Status check_groups(const DiffArguments& arguments, const DiffRequest& request) {
  const auto& [before, after] = arguments.groups;
  if (!arguments.inputs.empty() || before.empty() || after.empty()) {
    return Error{
        "name each run after --before or --after, as in hotseam diff --before a1.hsr a2.hsr --after b1.hsr "
        "b2.hsr --fail-above 5%"};
  }
  if (before.size() + after.size() < 3) {
    return Error{
        "one run a side does not show how runs vary; give about five a side, or compare just these with "
        "hotseam diff A B"};
  }
  if (request.format > DiffFormat::markdown || request.options.view.wants_tree() || !arguments.sums.empty()) {
    return Error{
        "groups of runs are compared in .txt, .md or .json, and without --sum; for anything else, merge each "
        "group with hotseam convert and compare those two"};
  }
  return kOk;
}

Result<gate::Digest> digest_run(const std::string& path, DiffRequest& request, EventChoice& choice) {
  ViewOptions& view = request.options.view;
  Result<Input> input = open_input(path, view);
  if (!input) return input.error();
  if (input->before) return Error{quote(path) + " has two columns, and so two runs; give it alone, with no --before"};
  recording::Recording& recording = input->recording;
  if (const Status added = choice.add(path, recording.run, view); !added) return added.error();
  Status status = check_view(recording, view);
  if (status) status = recording::narrow(recording, view);
  if (!status) return Error{quote(path) + " " + status.error().message};
  request.settings.options = view;
  return gate::digest_of({path, build_profile(std::move(recording))}, request.settings);
}

}  // namespace

Result<int> compare_groups(const DiffArguments& arguments, DiffRequest& request) {
  const Result<double> threshold =
      parse_threshold(arguments.fail_above.empty() ? kUsualThreshold : arguments.fail_above);
  if (!threshold) return threshold.error();
  if (const Status usable = check_groups(arguments, request); !usable) return usable.error();
  const Progress progress(request.options);
  gate::Groups groups;
  EventChoice choice;
  for (size_t side = 0; side < 2; ++side) {
    for (const std::string& path : arguments.groups[side]) {
      Result<gate::Digest> digest = digest_run(path, request, choice);
      if (!digest) return digest.error();
      groups[side].push_back(std::move(*digest));
    }
  }
  Result<gate::Outcome> outcome = gate::compare(groups, *threshold);
  if (!outcome) return outcome.error();
  outcome->is_per_second = arguments.per_second;

  const std::string& file = request.options.file;
  const Status written = write_output(
      file, request.format == DiffFormat::json       ? output::diff::write_groups_json(*outcome)
            : request.format == DiffFormat::markdown ? output::diff::write_groups_markdown(*outcome, request.rows)
                                                     : output::diff::write_groups_text(*outcome, request.rows));
  if (!written) return written.error();
  if (file != "-") log::note(output::diff::describe_verdict(*outcome) + "; wrote " + file);
  return outcome->is_regression() && !arguments.fail_above.empty() ? kRegressionStatus : 0;
}

}  // namespace hotseam::cli
