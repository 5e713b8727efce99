#include "recording/version2.hpp"

#include <charconv>

#include "base/text.hpp"

namespace hotseam::recording {
namespace {

// The types of its records that version 3 lacks.
constexpr auto kProperty = static_cast<RecordType>(3);
constexpr auto kPacking = static_cast<RecordType>(23);

template <class Number>
Number number_in(std::string_view text) {
  Number value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

// Any other name is that of a perf event.
Event event_listed_as(std::string_view name) {
  for (const Event event : {Event::cpu, Event::deopt, Event::wall, Event::alloc, Event::lock, Event::nativemem}) {
    if (name == event_name(event)) return event;
  }
  return Event::perf;
}

}  // namespace

void Version2Parser::parse_record(RecordType type) {
  if (type == RecordType::run_info) {
    out_.run.start_unix_ns = in_.get_signed();
    out_.run.pid = u32();
    out_.run.processor = "x86_64";
    interval_ns_ = in_.get();
    if (interval_ns_ == 0) in_.fail();
  } else if (type == kProperty) {
    const std::string name = bytes();
    properties_[name] = bytes();
  } else if (type == RecordType::degradation) {
    std::string sentence = text(in_.get());
    set_degradation({"worded", {std::move(sentence)}, in_.get()});
  } else if (type > kPacking) {
    in_.fail();
  } else if (type != kPacking) {
    Parser::parse_record(type);
  }
}

uint64_t Version2Parser::stored_registers(uint64_t /*known*/) const {
  constexpr size_t kAllRegisters = 17;
  return (uint64_t{1} << kAllRegisters) - 1;
}

std::string Version2Parser::property(const std::string& name) const {
  const auto found = properties_.find(name);
  return found != properties_.end() ? found->second : "";
}

uint64_t Version2Parser::number(const std::string& name) const {
  return number_in<uint64_t>(property(name));
}

void Version2Parser::read_events() {
  RunInfo& run = out_.run;
  const std::string names = property("events");
  for (const std::string_view name : split(names, ',')) {
    if (name.empty()) continue;
    const Event event = event_listed_as(name);
    const std::string interval = std::string(event_name(event)) + ".interval";
    run.events.set(event, event == Event::cpu ? interval_ns_ : number(interval));
    run.has_mixed_intervals[index_of(event)] = property(interval) == "mixed";
    if (event == Event::perf) run.events.perf_name = name;
  }
  if (property("deoptimization") == "on") run.events.set(Event::deopt);
  if (properties_.contains("event")) run.main_event = event_listed_as(property("event"));
  run.events.tracks_live = property("live") == "on";
  run.has_pauses = properties_.contains("gc_pauses");
}

void Version2Parser::end_of_file() {
  RunInfo& run = out_.run;
  for (const auto& [text, name] : {std::pair{&run.hotseam_version, "hotseam"},
                                   {&run.jvm, "jvm"},
                                   {&run.java_home, "java.home"},
                                   {&run.command, "command"},
                                   {&run.clock, "clock"},
                                   {&run.kernel_frames, "kernel_frames"},
                                   {&run.merged, "merged"},
                                   {&run.cpu_intervals, "cpu.intervals"},
                                   {&run.filter, "filter"},
                                   {&run.before_filter, "filter.before"}}) {
    *text = property(name);
  }
  read_events();
  run.compile_id_stride = number("compile_id_stride");
  const std::string sources = property("runs");
  for (const std::string_view source : split(sources, ',')) {
    const size_t at = source.find('@');
    if (at == std::string_view::npos) continue;
    run.sources.emplace_back(number_in<uint32_t>(source), number_in<int64_t>(source.substr(at + 1)));
  }
  for (Degradation& degradation : out_.degradations) {
    const std::string event = property("concerns: " + degradation.details.front());
    if (!event.empty()) degradation.event = event_listed_as(event);
  }
  // It has no durations, but the amount of a wall sample is one, and so is that of a wait above the interval.
  out_.samples.change_each([&](Sample& sample) {
    const bool is_long_wait = sample.event == Event::lock && sample.amount > run.events.interval(Event::lock);
    if (sample.event == Event::wall || is_long_wait) sample.duration_ns = sample.amount;
  });
  Parser::end_of_file();
}

}  // namespace hotseam::recording
