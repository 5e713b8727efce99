#include "output/formats/stack_sums.hpp"

#include <algorithm>
#include <cstring>
#include <protozero/pbf_writer.hpp>
#include <tuple>

#include "base/module_identity.hpp"
#include "base/perf_events.hpp"
#include "base/text.hpp"
#include "profile/names.hpp"
#include "recording/event_totals.hpp"
#include "recording/label_values.hpp"

namespace hotseam::output {
namespace {

SummedEvent summed_event(const Profile& profile, ViewOptions options, Event event, bool is_live) {
  options.event = event;
  options.live = is_live;
  const auto spelled = [&](std::string_view type) {
    const size_t at = is_live ? type.find("alloc") : std::string_view::npos;
    return at == std::string_view::npos ? std::string(type)
                                        : std::string(type).replace(at, std::strlen("alloc"), "inuse");
  };
  const EventKind& kind = kind_of(event);
  const Measure measure = measure_of(profile, options, Format::pprof);
  // Values are integers, and pprof prints the unit right after them.
  SummedEvent summed{std::move(options),
                     spelled(kind.pprof.count),
                     measure.decimals == 0 ? "count" : "e-" + std::to_string(measure.decimals),
                     spelled(kind.pprof.amount),
                     std::string(kind.pprof.period),
                     kind.unit == "ns"      ? "nanoseconds"
                     : kind.unit == "bytes" ? "bytes"
                                            : "count",
                     totals_of(profile, event).value_or(recording::EventTotals{}).interval};
  if (summed.count_type.empty()) {
    std::string name = profile.run.events.name_of(event);
    std::replace(name.begin(), name.end(), '-', '_');
    summed.count_type = name + "_samples";
    summed.amount_type = summed.period_type = name;
  }
  if (measure.unit.empty() || measure.units_per_count == 0) summed.amount_type.clear();
  return summed;
}

std::vector<uint32_t> shown_locations(const Profile& profile, uint32_t index) {
  const Sample& sample = profile.samples[index];
  std::vector<uint32_t> locations = profile.locations_of(sample);
  if (sample.event != Event::deopt) return locations;
  // The code that was deoptimized goes on top of its culprit.
  const recording::Deopt& deopt = *std::ranges::lower_bound(profile.deopts, index, {}, &recording::Deopt::sample);
  if (sample.stack == 0 && sample.end == WalkEnd::whole) locations.clear();
  if (sample.stack == 0 || deopt.kind == DeoptKind::invalidated) locations.insert(locations.begin(), deopt.site);
  return locations;
}

void add_labels(StackSum& sum, const Profile& profile, const View& view, const ViewOptions& options,
                const ViewSample& sample) {
  const Sample& origin = profile.samples[sample.origin];
  const auto add = [&](std::string key, std::string value) {
    const bool is_new = std::ranges::none_of(sum.labels, [&](const auto& label) { return label.first == key; });
    if (is_new && !value.empty()) sum.labels.emplace_back(std::move(key), std::move(value));
  };
  if (options.live && origin.life == Sample::Life::unexamined) add("examined", "not yet");
  // As a frame, a class or a state would take the function's flat time.
  if (options.event == Event::deopt || profile.leaf_of(origin) != 0) {
    std::string name = function_name(view.functions[view.top_frame(sample.stack).function], options);
    if (name.starts_with('[') && name.ends_with(']')) name = name.substr(1, name.size() - 2);
    add(view.measure.label_name.empty() ? "label" : std::string(view.measure.label_name), std::move(name));
  }
  for (const recording::Label& label : profile.other_labels(origin.labels, origin.event)) {
    add(printable(profile.labels.text(label.key)), recording::value_of(profile.labels, label));
  }
}

}  // namespace

std::vector<SummedEvent> events_to_sum(const Request& request) {
  const ViewOptions& shown = request.options;
  std::vector<SummedEvent> events{summed_event(request.profile, shown, shown.event, shown.live)};
  if (shown.picks_event) return events;
  const auto add = [&](Event event, bool is_live) {
    if (event != shown.event || is_live != shown.live)
      events.push_back(summed_event(request.profile, shown, event, is_live));
  };
  for (const recording::EventTotals& totals : recorded_events(request.profile)) {
    add(totals.event, false);
    if (totals.tracks_live) add(totals.event, true);
  }
  if (request.profile.run.events.has(Event::deopt)) add(Event::deopt, false);
  return events;
}

void for_each_sum(const Profile& profile, const View& view, const ViewOptions& options,
                  const std::function<void(const StackSum&)>& visit) {
  struct Key {
    uint32_t locations;
    uint32_t stack;
    uint32_t thread;
    uint32_t labels;
    uint32_t sample;
    auto tied() const { return std::tie(locations, stack, thread, labels); }
  };
  std::vector<Key> keys;
  const std::vector<bool> selected = selected_samples(view, options);
  for (uint32_t i = 0; i < selected.size(); ++i) {
    const ViewSample& sample = view.samples[i];
    const Sample& origin = profile.samples[sample.origin];
    if (selected[i]) keys.push_back({origin.stack, sample.stack, sample.thread, origin.labels, i});
  }
  std::sort(keys.begin(), keys.end(), [](const Key& a, const Key& b) { return a.tied() < b.tied(); });
  StackSum sum;
  for (size_t i = 0; i < keys.size(); ++i) {
    const ViewSample& sample = view.samples[keys[i].sample];
    sum.count += view.measure.is_by_amount ? profile.samples[sample.origin].count : sample.count;
    sum.amount += sample.count * view.measure.units_per_count;
    if (i + 1 < keys.size() && keys[i + 1].tied() == keys[i].tied()) continue;
    sum.amount /= view.measure.counts_per_sample();
    sum.locations = shown_locations(profile, sample.origin);
    sum.thread = &view.threads[sample.thread];
    add_labels(sum, profile, view, options, sample);
    visit(sum);
    sum = {};
  }
}

std::array<std::string, 3> function_texts(const FrameTables& tables, Frame frame, const ViewOptions& options) {
  frame.line = 0;  // readers have their own switch for lines
  const Function& source = tables.functions[frame.function];
  const std::string name = frame_label(tables, frame, options);
  const bool is_java = source.language == Function::Language::java;
  const std::string system_name = is_java ? source.class_name + "." + source.name + source.signature : source.signature;
  // pprof rewrites a name that is the same as its system name.
  return {name, system_name == name ? "" : system_name, tables.source_path(frame)};
}

bool has_addresses(const recording::Module& module) {
  return module.end != 0 && module.path != kKernelModule;
}

std::string build_id_text(const recording::Module& module) {
  // The kernel has the boot's id there.
  return module.path == kKernelModule ? "" : hex_of_bytes(linkers_build_id(module.build_id));
}

std::vector<std::string> comments_on(const Request& request, const std::vector<SummedEvent>& events) {
  Overview overview = ShownEvent(request, Format::pprof).overview;
  std::vector<std::string> comments{overview.title};
  for (const Overview::Fact& fact : overview.facts) comments.push_back(fact.name + ": " + fact.value);
  if (events.size() > 1) {
    for (std::string& caveat : overview_of_all(summarize_all(request.profile)).caveats) {
      if (std::ranges::count(overview.caveats, caveat) == 0) overview.caveats.push_back(std::move(caveat));
    }
  }
  for (const std::string& caveat : overview.caveats) comments.push_back("Caveat: " + caveat);
  return comments;
}

std::string integer_message(std::initializer_list<uint64_t> values) {
  std::string message;
  protozero::pbf_writer writer(message);
  protozero::pbf_tag_type field = 0;
  for (const uint64_t value : values) {
    ++field;
    if (value != 0) writer.add_uint64(field, value);
  }
  return message;
}

}  // namespace hotseam::output
