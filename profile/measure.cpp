#include "profile/measure.hpp"

#include <algorithm>

#include "profile/events.hpp"
#include "base/figures.hpp"
#include "output/input/properties.hpp"

namespace hotseam::output {
namespace {

using recording::Recording;

Measure memory_words(std::string title, bool live) {
  return {.title = std::move(title),
          .unit = "bytes",
          .self_caption = "Allocated by",
          .kinds_title = "Which code allocated",
          .functions_title = live ? "Functions that allocated the most of it" : "Functions that allocate the most",
          .lines_title = live ? "Source lines that allocated the most of it" : "Source lines that allocate the most"};
}

// Another tool's counts may be of anything.
Measure imported_words(const Recording& recording) {
  constexpr uint64_t kMostDecimals = 18;
  return {
      .title = "Profile",
      .decimals = static_cast<uint32_t>(std::min(input::number_property(recording, input::kDecimals), kMostDecimals)),
      .self_caption = "Self samples",
      .kinds_title = "Kinds of code",
      .functions_title = "Functions with the most samples",
      .lines_title = "Source lines with the most samples"};
}

Measure words_for(const Recording& recording, const ViewOptions& view) {
  Measure words;
  switch (view.event) {
    case Event::cpu:
      if (input::is_imported(recording)) return imported_words(recording);
      return {.title = "CPU profile",
              .unit = "ns",
              .units_per_count = recording.interval_ns,
              .self_caption = "Self time",
              .kinds_title = "Where the time went",
              .functions_title = "Hottest functions",
              .lines_title = "Hottest source lines"};
    case Event::deopt:
      return {.title = "Deoptimizations",
              .one = "event",
              .many = "events",
              .self_caption = "Deoptimized code",
              .labels_title = "Reasons, which hotseam report explains",
              .label_name = "reason",
              .kinds_title = "Which code was deoptimized",
              .functions_title = "Methods with the most events",
              .lines_title = "Source lines with the most events"};
    case Event::wall:
      return {.title = "Wall-clock profile",
              .unit = "ns",
              .self_caption = "Self time",
              .labels_title = "Thread states",
              .label_name = "state",
              .kinds_title = "Where the threads were",
              .functions_title = "Functions with the most time",
              .lines_title = "Source lines with the most time"};
    case Event::alloc:
      words = memory_words(view.live ? "Live objects" : "Allocation profile", view.live);
      words.labels_title = "Classes";
      words.label_name = "class";
      break;
    case Event::nativemem:
      words = memory_words(view.live ? "Native memory not freed" : "Native memory profile", view.live);
      words.labels_title = "Allocators";
      words.label_name = "allocator";
      break;
    case Event::lock:
      return {.title = "Lock profile",
              .unit = "ns",
              .self_caption = "Waiting in",
              .labels_title = "Locks",
              .label_name = "class",
              .kinds_title = "Which code waited",
              .functions_title = "Functions that waited longest",
              .lines_title = "Source lines that waited longest"};
    case Event::perf:
      return {.title = "Profile of " + recorded_name(recording, Event::perf),
              .unit = "events",
              .self_caption = "Events in",
              .kinds_title = "Where the events happened",
              .functions_title = "Functions with the most events",
              .lines_title = "Source lines with the most events"};
  }
  return words;
}

// What each count of the event amounts to, or 0 if they differ.
uint64_t common_weight(const Recording& recording, Event event) {
  uint64_t weight = 0;
  for (const recording::Sample& sample : recording.samples) {
    if (sample.event != event || sample.count == 0) continue;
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
    uint64_t whole = count;
    for (uint32_t i = 0; i < decimals; ++i) whole /= 10;
    const std::string exact = format_decimal(count, decimals);
    return format_count(whole) + exact.substr(std::min(exact.find('.'), exact.size()));
  }
  return is_by_amount && !total && unit != "events" ? format_amount(count) : format_count(amount(count, total));
}

std::string Measure::format_amount(uint64_t amount) const {
  if (unit == "ns") return format_fine_time(amount);
  return unit == "bytes" ? format_size(amount) : format_count(amount, "event");
}

std::string_view unit_of(Event event) {
  return words_for({}, {.event = event}).unit;
}

Measure measure_of(const Recording& recording, const ViewOptions& view, Format format) {
  Measure measure = words_for(recording, view);
  measure.event = view.event;
  if (view.event == Event::cpu || view.event == Event::deopt) return measure;
  // Sizes and waits that are all alike are so by chance.
  const uint64_t weight =
      view.event == Event::wall || view.event == Event::perf ? common_weight(recording, view.event) : 0;
  if (weight != 0) measure.units_per_count = weight;
  measure.is_by_amount =
      weight == 0 && (view.total || format != Format::collapsed || input::has_mixed_intervals(recording, view.event));
  return measure;
}

}  // namespace hotseam::output
