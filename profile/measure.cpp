#include "profile/measure.hpp"

#include <algorithm>

#include "base/figures.hpp"

namespace hotseam {
namespace {

Measure words_for(const recording::RunInfo& run, const ViewOptions& options) {
  // Another tool's counts may be of anything.
  constexpr EventKind kUnknown{
      .words = {"Profile", "Kinds of code", "Functions with the most samples", "Source lines with the most samples"}};
  const EventKind& kind = options.event == Event::cpu && !run.has_times() ? kUnknown : kind_of(options.event);
  Measure measure{.event = options.event,
                  .title = kind.words.title.empty() ? "Profile of " + run.events.name_of(options.event)
                                                    : std::string(kind.words.title),
                  .unit = kind.unit,
                  .decimals = run.decimals,
                  .labels_title = kind.leaf.title,
                  .label_name = kind.leaf.key,
                  .kinds_title = kind.words.kinds_title,
                  .functions_title = kind.words.functions_title,
                  .lines_title = kind.words.lines_title,
                  .claim = kind.claim};
  if (kind.sampling == EventKind::Sampling::every) {
    measure.one = "event";
    measure.many = "events";
  }
  if (options.live && has_lifetime(options.event)) {
    measure.title = kind.lifetime.title;
    measure.claim = {"allocated", "the bytes that remain"};
    measure.functions_title = "Functions that allocated the most of it";
    measure.lines_title = "Source lines that allocated the most of it";
  }
  return measure;
}

// What each count of the event amounts to, or 0 if they differ.
uint64_t common_weight(const recording::RunData& data, Event event) {
  // Sizes and waits have no fixed unit, even if all happen to be equal.
  if (kind_of(event).sampling == EventKind::Sampling::by_amount) return 0;
  uint64_t weight = 0;
  for (const recording::Sample& sample : data.samples) {
    if (sample.event != event) continue;
    if (weight == 0) weight = sample.amount / sample.count;
    if (weight == 0 || sample.amount != weight * sample.count) return 0;
  }
  return weight;
}

}  // namespace

std::string_view Measure::amount_name(bool total) const {
  if (unit.empty() || !(total || is_by_amount)) return many;
  return unit == "ns" && !total ? "time" : unit;
}

std::string Measure::format(uint64_t count, bool total) const {
  if (decimals != 0) {
    const uint64_t whole = count / counts_per_sample();
    const std::string exact = format_decimal(count, decimals);
    return format_count(whole) + exact.substr(std::min(exact.find('.'), exact.size()));
  }
  return is_by_amount && !total && unit != "events" ? format_amount(count) : format_count(amount(count, total));
}

std::string Measure::format_amount(uint64_t amount) const {
  return hotseam::format_amount(unit, amount);
}

uint64_t Measure::counts_per_sample() const {
  uint64_t counts = 1;
  for (uint32_t i = 0; i < decimals; ++i) counts *= 10;
  return counts;
}

std::string format_amount(std::string_view unit, uint64_t amount) {
  if (unit == "ns") return format_fine_time(amount);
  return unit == "bytes" ? format_size(amount) : format_count(amount, "event");
}

Measure measure_of(const recording::RunData& data, const ViewOptions& options, Format format) {
  Measure measure = words_for(data.run, options);
  if (options.event == Event::cpu && data.run.has_times()) measure.units_per_count = data.run.interval_ns();
  if (options.event == Event::cpu || !is_sampled(options.event)) return measure;
  const uint64_t weight = common_weight(data, options.event);
  if (weight != 0) measure.units_per_count = weight;
  measure.is_by_amount =
      weight == 0 && (options.total || format != Format::collapsed || kind_of(options.event).hides_counts ||
                      data.run.has_mixed_intervals[index_of(options.event)]);
  return measure;
}

}  // namespace hotseam
