#include "options/events.hpp"

#include <algorithm>
#include <array>

#include "base/perf_events.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace hotseam {
namespace {

constexpr std::array<std::string_view, 3> kClockNames{"cpu-clock", "ctimer", "itimer"};

// A perf event goes by the name of its counter.
bool has_own_name(Event event) {
  return event != Event::perf && kind_of(event).sampling != EventKind::Sampling::internal;
}

Error no_such_event(std::string_view name) {
  std::vector<std::string_view> names;
  std::string list;
  for (const Event event : kEvents) {
    if (has_own_name(event)) list.append(list.empty() ? "" : ", ").append(names.emplace_back(event_name(event)));
  }
  names.insert(names.end(), kClockNames.begin(), kClockNames.end());
  for (const PerfEventKind& kind : kPerfEvents) names.push_back(kind.name);
  return Error{"no such event" +
               suggestion(name, names, "the events are " + list + " and those of perf: " + perf_event_names())};
}

// As in async-profiler, n, u and m stand for ns, us and ms in an interval.
Result<uint64_t> parse_short_time(std::string_view text) {
  const bool is_cut = !text.empty() && text.find_first_not_of("0123456789. ") == text.size() - 1 &&
                      std::string_view("numNUM").find(text.back()) != std::string_view::npos;
  return parse_duration(std::string(text) + (is_cut ? "s" : ""), 1);
}

// Any shorter, and the handler could take all of a thread's time.
Result<uint64_t> checked_period(Result<uint64_t> time) {
  if (!time || (*time >= 100 * kMicrosecond && *time <= 60 * kSecond)) return time;
  return Error{"the interval must be from 100us to 60s, such as 10ms (a bare number is nanoseconds)"};
}

Result<uint64_t> parse_interval(Event event, std::string_view text) {
  const EventKind& kind = kind_of(event);
  if (kind.unit == "events") return parse_count(text);
  Result<uint64_t> interval = kind.unit == "bytes" ? parse_size(text) : parse_short_time(text);
  // As in async-profiler.
  if (interval && *interval == 0 && event != Event::cpu) return kind.zero_takes_all ? 0 : kind.default_interval;
  if (interval && kind.unit == "bytes" && *interval > kGibibyte) {
    return Error{"the interval must be at most 1g, such as 512k"};
  }
  return kind.sampling == EventKind::Sampling::by_time || event == Event::safepoint ? checked_period(interval)
                                                                                    : interval;
}

// What `blame` shows in place of an event.
Event holders_for(Event event) {
  return source_of(event) == Event::spans ? Event::span_holders : Event::holders;
}

// Gathers what the options say, and decides at the end.
class EventChoice {
 public:
  explicit EventChoice(Options& options) : options_(options), events_(options.sampling.events) {}

  Status take(const GivenOption& option) {
    if (option.name == "interval") interval_ = &option;
    if (option.name == "live") is_live_ = true;
    if (option.name == "blame") blames_ = true;
    if (option.name == "event") return take_event(option.value.value_or(""), true);
    if (!event_named(option.name)) return kOk;
    if (Status taken = take_event(option.name, false); !taken || !option.value) return taken;
    const Event event = named_.back();
    const Result<uint64_t> interval = parse_interval(event, *option.value);
    if (!interval) return interval.error();
    events_.set(event, *interval);
    with_own_interval_.push_back(event);
    return kOk;
  }

  Status settle() {
    if (!options_.sampling.traces.empty()) add(Event::spans);
    if (blames_ && !events_.has(Event::spans)) add(Event::lock);
    const Event main = main_.value_or(named_.empty() ? Event::cpu : named_.front());
    options_.view.event = blames_ ? holders_for(events_.has(Event::lock) ? main : Event::spans) : main;
    // A span's running time is sampled as CPU time.
    if (events_.has(Event::spans) && !has(named_, Event::cpu)) {
      named_.push_back(Event::cpu);
      if (interval_ == nullptr) options_.sampling.clock = CpuClock::cheapest;
    }
    // The cost of a deoptimization is measured in CPU samples.
    if (!named_.empty() && !has(named_, Event::cpu) && !has(named_, Event::deopt)) events_.remove(Event::cpu);
    events_.tracks_live = is_live_;
    options_.view.live = is_live_ && has_lifetime(main);
    if (has(named_, Event::deopt) && !events_.has(Event::deopt)) {
      return Error{"'event=deopt' shows the deoptimizations that 'nodeopt' leaves out; remove one of them"};
    }
    return interval_ != nullptr ? apply_interval(main) : kOk;
  }

 private:
  static bool has(const std::vector<Event>& events, Event event) {
    return std::find(events.begin(), events.end(), event) != events.end();
  }

  void add(Event event) {
    events_.set(event, events_.interval(event));
    named_.push_back(event);
  }

  Status take_event(std::string_view name, bool is_main) {
    const std::optional<Event> event = event_named(name);
    if (!event) return no_such_event(name);
    if (*event == Event::cpu) {
      options_.sampling.clock = name == "cpu"         ? CpuClock::best
                                : name == "cpu-clock" ? CpuClock::perf_event
                                                      : CpuClock::timer;
    } else if (*event == Event::perf) {
      if (!events_.perf_name.empty() && events_.perf_name != name) {
        return Error{"a run counts one perf event, and " + quote(events_.perf_name) + " is named too; remove one"};
      }
      events_.perf_name = name;
      events_.set(Event::perf, find_perf_event(name)->default_period);
    } else if (is_sampled(*event)) {
      events_.set(source_of(*event), events_.interval(source_of(*event)));
    }
    named_.push_back(*event);
    if (is_main) main_ = event;
    return kOk;
  }

  // interval= applies to the main event. As in async-profiler, it skips alloc, lock and nativemem if another event is
  // on.
  Status apply_interval(Event main) {
    Event event = source_of(main);
    if (has(with_own_interval_, main) || kind_of(main).sampling >= EventKind::Sampling::by_amount) {
      if (events_.has(Event::perf)) event = Event::perf;
      if (events_.has(Event::cpu)) event = Event::cpu;
    }
    if (has(with_own_interval_, event)) {
      options_.notes.push_back("option " + interval_->quoted() + " has no effect, since " +
                               quote(events_.name_of(event)) + " has a value of its own");
      return kOk;
    }
    const Result<uint64_t> interval = parse_interval(event, interval_->value.value_or(""));
    if (!interval) {
      return Error{"bad option " + interval_->quoted() + (event == Event::cpu ? "" : " for " + events_.name_of(event)) +
                   ": " + interval.error().message};
    }
    events_.set(event, *interval);
    return kOk;
  }

  Options& options_;
  RecordedEvents& events_;
  std::vector<Event> named_;
  std::vector<Event> with_own_interval_;
  std::optional<Event> main_;
  const GivenOption* interval_ = nullptr;
  bool is_live_ = false;
  bool blames_ = false;
};

Status choose_what_to_show(Options& options, std::span<const GivenOption> given) {
  const Event before = options.view.event;
  bool is_live = false;
  for (const GivenOption& option : given) {
    is_live |= option.name == "live";
    if (event_named(option.name)) return Error{"an output shows one event; remove " + option.quoted()};
    if (option.name != "event") continue;
    const std::string name = option.value.value_or("");
    const std::optional<Event> event = name == event_name(Event::perf) ? Event::perf : event_named(name);
    if (!event) return Error{"bad option " + option.quoted() + ": " + no_such_event(name).message};
    options.view.event = *event;
    options.view.event_option = name;
  }
  if (std::ranges::count(given, "blame", &GivenOption::name) != 0) {
    ViewOptions& view = options.view;
    const Event source = source_of(view.event);
    if (!view.event_option.empty() && source != Event::lock && source != Event::spans) {
      return Error{"'blame' is for event=lock and event=spans; remove it, or choose one of those"};
    }
    view.event = holders_for(view.event);
    if (view.event_option.empty()) view.event_option = kBlameAlone;
  }
  options.view.live = is_live || (options.view.live && options.view.event == before);
  options.view.picks_event |= std::ranges::any_of(
      given, [](const GivenOption& option) { return option.name == "event" || option.name == "blame"; });
  return kOk;
}

}  // namespace

std::optional<Event> event_named(std::string_view name) {
  if (is_perf_event(name)) return Event::perf;
  if (name == "ttsp") return Event::safepoint;
  if (std::find(kClockNames.begin(), kClockNames.end(), name) != kClockNames.end()) return Event::cpu;
  for (const Event event : kEvents) {
    if (has_own_name(event) && name == event_name(event)) return event;
  }
  return std::nullopt;
}

Status apply_event_options(Options& options, std::span<const GivenOption> given, Purpose purpose) {
  if (purpose == Purpose::show) return choose_what_to_show(options, given);
  EventChoice choice(options);
  for (const GivenOption& option : given) {
    const Status taken = choice.take(option);
    if (!taken) return Error{"bad option " + option.quoted() + ": " + taken.error().message};
  }
  return choice.settle();
}

Status check_events_for_start(const Options& options) {
  const SamplingOptions& sampling = options.sampling;
  if (sampling.user_time_only && sampling.events.has(Event::cpu) && sampling.clock == CpuClock::timer) {
    return Error{
        "'alluser' needs perf_event, since CPU timers count the kernel's time too; remove it, or use event=cpu"};
  }
  if (!sampling.events.tracks_live || std::ranges::any_of(sampling.events.sampled(), has_lifetime)) return kOk;
  return Error{"'live' follows allocations until they are freed; add 'alloc' or 'nativemem'"};
}

Status check_view_is_recorded(const Options& options) {
  const RecordedEvents& events = options.sampling.events;
  const ViewOptions& view = options.view;
  const bool is_other_counter = is_perf_event(view.event_option) && view.event_option != events.perf_name;
  if (!events.has(source_of(view.event)) || is_other_counter) {
    std::string list;
    for (const Event event : events.sampled()) list.append(list.empty() ? "" : ", ") += events.name_of(event);
    return Error{"this run does not record " +
                 quote(is_other_counter ? view.event_option : events.name_of(view.event)) + "; it has " + list +
                 (events.has(Event::deopt) ? ", deopt" : "")};
  }
  if (view.live && !has_lifetime(view.event)) return Error{"'live' is for event=alloc and event=nativemem; remove it"};
  const bool tracks = events.tracks_live || (view.event == Event::nativemem && options.sampling.tracks_frees);
  if (view.live && !tracks) return Error{"this run does not track what is freed; give 'live' to 'start'"};
  return kOk;
}

std::string describe_sampling(const SamplingOptions& sampling) {
  const RecordedEvents& events = sampling.events;
  if (events.sampled() == std::vector{Event::cpu})
    return "sampling every " + format_duration(events.interval(Event::cpu));
  std::string text;
  for (const Event event : events.sampled()) {
    if (event == Event::spans) continue;
    const uint64_t interval = events.interval(event);
    const std::string_view unit = kind_of(event).unit;
    text += (text.empty() ? "sampling " : ", ") + events.name_of(event);
    if (interval <= 1) {
      text += " in full";
    } else if (unit == "events") {
      text += " every " + std::to_string(interval);
    } else {
      text += " every " + (unit == "bytes" ? format_exact_size(interval) : format_duration(interval));
    }
    if (has_lifetime(event) && events.tracks_live) text += " (live)";
  }
  for (const Trace& trace : sampling.traces) text += ", tracing " + quote(trace.text);
  return text;
}

}  // namespace hotseam
