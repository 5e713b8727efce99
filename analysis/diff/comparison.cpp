#include "analysis/diff/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "analysis/diff/matching.hpp"
#include "analysis/diff/parts.hpp"
#include "profile/events.hpp"
#include "output/input/properties.hpp"

namespace hotseam::output::diff {
namespace {

// A collapsed file has no events to choose among.
ViewOptions view_for(const recording::Recording& recording, ViewOptions view) {
  if (input::is_imported(recording)) {
    view.event = main_event(recording);
    view.live = false;
  }
  return view;
}

Status check_side(const Input& input, const Side& side, const Side& other, const Settings& settings) {
  const std::string name = quote(input.name);
  if (side.observations.empty()) {
    return Error{name +
                 (side.selection.left_out != 0 ? " has no sample that --include and --exclude leave"
                                               : " has no samples in this view") +
                 ", so there is nothing to compare; hotseam convert shows one profile"};
  }
  if (settings.basis == Basis::per_second && side.seconds == 0) {
    return Error{name + " does not say how long it took, so --per-second cannot work; compare shares or --absolute"};
  }
  if (settings.view.lines && !side.has_lines() && other.has_lines()) {
    return Error{name + " has no source lines, so with --lines no frame would match; leave it out"};
  }
  return kOk;
}

void describe_side(Comparison& comparison, size_t index, const Input& input, const Side& side,
                   const ViewOptions& view) {
  const Overview overview = build_overview(input.recording, side.selection, view_for(input.recording, view));
  const Measure& measure = side.profile.measure;
  const bool counts_amounts = comparison.unit.empty() || view.total || measure.is_by_amount;
  comparison.sides[index] = {.name = printable(input.name),
                             .facts = overview.facts,
                             .amount = side.all.amount,
                             .samples = static_cast<uint64_t>(std::llround(side.all.samples)),
                             .scales = {{1 / side.all.amount, 1, side.seconds == 0 ? 0 : 1 / side.seconds}},
                             .amount_per_count = counts_amounts ? 1 : side.step,
                             .step = side.step};
  if (comparison.title.empty() || !input::is_imported(input.recording)) {
    comparison.title = overview.title;
    comparison.event = input::is_imported(input.recording) ? "" : recorded_name(input.recording, view.event);
  }
  std::vector<std::string> caveats = overview.caveats;
  if (!side.assumption.empty()) caveats.push_back(side.assumption);
  for (const std::string& caveat : caveats) {
    const auto same = std::find(comparison.caveats.begin(), comparison.caveats.end(), "A: " + caveat);
    if (same != comparison.caveats.end()) {
      *same = "A and B: " + caveat;
    } else {
      comparison.caveats.push_back(fmt::format("{}: {}", kSideNames[index], caveat));
    }
  }
}

}  // namespace

Result<Comparison> compare(Both<Input> inputs, const Settings& settings) {
  Comparison comparison{.basis = settings.basis, .caveats = level_debug_info(inputs)};
  Both<Profile> profiles;
  bool as_counts = false;
  for (size_t i = 0; i < 2; ++i) {
    profiles[i] = build_profile(inputs[i].recording, view_for(inputs[i].recording, settings.view), Format::text);
    drop_run_specific_names(profiles[i], inputs);
    as_counts |= !has_unit(inputs[i].recording, profiles[i].measure);
  }
  if (!as_counts) comparison.unit = profiles[0].measure.unit;
  const Both<Side> sides{observe(inputs[0].recording, std::move(profiles[0]), settings, as_counts),
                         observe(inputs[1].recording, std::move(profiles[1]), settings, as_counts)};
  for (size_t i = 0; i < 2; ++i) {
    if (const Status fits = check_side(inputs[i], sides[i], sides[1 - i], settings); !fits) return fits.error();
    describe_side(comparison, i, inputs[i], sides[i], settings.view);
  }
  for (std::string& caveat : mismatches(inputs, sides)) comparison.caveats.push_back(std::move(caveat));
  if (as_counts && settings.view.event != Event::deopt) {
    comparison.caveats.emplace_back(
        "a collapsed file has no interval, so a count is taken to mean the same in A and B");
  }
  comparison.is_tested = sides[0].has_samples && sides[1].has_samples;
  comparison.has_times = sides[0].has_times && sides[1].has_times;

  inputs = {};  // the profiles have all that is needed now, and the trees will want the memory

  if (const Status added = add_tables(comparison, sides, settings); !added) return added.error();
  if (settings.wants_graph) add_graph(comparison, sides, settings.view);
  return comparison;
}

}  // namespace hotseam::output::diff
