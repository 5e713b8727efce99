#include "analysis/diff/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/diff/matching.hpp"
#include "analysis/diff/parts.hpp"
#include "base/text.hpp"

namespace hotseam::diff {
namespace {

// A collapsed file has no events to choose among.
ViewOptions view_for(const Profile& profile, ViewOptions options) {
  if (!profile.run.has_times()) {
    options.event = profile.run.main_event;
    options.live = false;
  }
  return options;
}

Status check_side(const Input& input, const Side& side, const Side& other, const Settings& settings) {
  const std::string name = quote(input.name);
  if (side.observations.empty()) {
    return Error{name +
                 (side.selection.left_out != 0 ? " has no sample that --include, --require and --exclude leave"
                                               : " has no samples in this view") +
                 ", so there is nothing to compare; hotseam convert shows one profile"};
  }
  if (settings.basis == Basis::per_second && side.seconds == 0) {
    return Error{name + " does not say how long it took, so --per-second cannot work; compare shares or --absolute"};
  }
  if (settings.options.lines && !side.has_lines() && other.has_lines()) {
    return Error{name + " has no source lines, so with --lines no frame would match; leave it out"};
  }
  return kOk;
}

void describe_side(Comparison& comparison, size_t index, const Input& input, const Side& side,
                   const ViewOptions& options) {
  Summary summary = summarize(input.profile, view_for(input.profile, options), side.selection);
  if (side.assumption) summary.caveats.push_back(*side.assumption);
  const Measure& measure = side.view.measure;
  const bool counts_amounts = comparison.unit.empty() || options.total || measure.is_by_amount;
  comparison.sides[index] = {.name = printable(input.name),
                             .summary = std::move(summary),
                             .amount = side.all.amount,
                             .samples = static_cast<uint64_t>(std::llround(side.all.samples)),
                             .scales = {{1 / side.all.amount, 1, side.seconds == 0 ? 0 : 1 / side.seconds}},
                             .amount_per_count = counts_amounts ? 1 : side.step,
                             .step = side.step};
  if (input.profile.run.has_times()) comparison.event = input.profile.run.events.name_of(options.event);
}

}  // namespace

Result<Comparison> compare(Both<Input> inputs, const Settings& settings) {
  Comparison comparison{.options = settings.options, .basis = settings.basis, .caveats = level_debug_info(inputs)};
  Both<View> views;
  bool as_counts = false;
  for (size_t i = 0; i < 2; ++i) {
    views[i] = build_view(inputs[i].profile, view_for(inputs[i].profile, settings.options),
                          settings.is_picture ? Format::svg : Format::text);
    drop_run_specific_names(views[i], inputs);
    as_counts |= !has_unit(views[i].measure);
  }
  if (!as_counts) comparison.unit = views[0].measure.unit;
  const Both<Side> sides{observe(inputs[0].profile, std::move(views[0]), settings, as_counts),
                         observe(inputs[1].profile, std::move(views[1]), settings, as_counts)};
  for (size_t i = 0; i < 2; ++i) {
    if (const Status fits = check_side(inputs[i], sides[i], sides[1 - i], settings); !fits) return fits.error();
    describe_side(comparison, i, inputs[i], sides[i], settings.options);
  }
  for (Degradation& caveat : mismatches(inputs, sides)) comparison.caveats.push_back(std::move(caveat));
  if (as_counts && settings.options.event != Event::deopt) {
    comparison.caveats.push_back({"counts-taken-alike"});
  }
  comparison.is_tested = sides[0].has_samples && sides[1].has_samples;
  comparison.has_times = sides[0].has_times && sides[1].has_times;

  inputs = {};  // the views have all that is needed now, and the trees will want the memory

  if (const Status added = add_tables(comparison, sides, settings); !added) return added.error();
  if (settings.wants_graph) add_graph(comparison, sides, settings.options);
  return comparison;
}

}  // namespace hotseam::diff
