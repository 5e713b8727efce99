#include "options/events.hpp"

#include <algorithm>
#include <array>

#include "base/units.hpp"
#include "base/perf_events.hpp"
#include "base/text.hpp"

namespace hotseam {
namespace {

constexpr uint64_t kDefaultWallNs = 50 * kMillisecond;
constexpr uint64_t kDefaultAllocBytes = 512 * kKibibyte;
constexpr uint64_t kDefaultLockNs = 10 * kMicrosecond;

constexpr std::array<std::string_view, 3> kClockNames{"cpu-clock", "ctimer", "itimer"};
constexpr std::array kSampledEvents{Event::cpu, Event::wall, Event::alloc, Event::lock, Event::nativemem, Event::perf};

Error no_such_event(std::string_view name) {
  std::vector<std::string_view> names{"cpu", "deopt", "wall", "alloc", "lock", "nativemem"};
  names.insert(names.end(), kClockNames.begin(), kClockNames.end());
  for (const PerfEventKind& kind : kPerfEvents) names.push_back(kind.name);
  return Error{
      "no such event" +
      suggestion(name, names,
                 "the events are cpu, wall, alloc, lock, nativemem, deopt and those of perf: " + perf_event_names())};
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

// As in async-profiler, 0 means the default for wall and alloc, and everything for lock and nativemem.
Result<uint64_t> parse_interval(Event event, std::string_view text) {
  if (event == Event::perf) return parse_count(text);
  if (event == Event::lock) return parse_short_time(text);
  if (event == Event::wall) return text == "0" ? kDefaultWallNs : checked_period(parse_short_time(text));
  if (!has_lifetime(event)) return checked_period(parse_short_time(text));
  Result<uint64_t> size = parse_size(text);
  if (size && *size > kGibibyte) return Error{"the interval must be at most 1g, such as 512k"};
  return size && *size == 0 && event == Event::alloc ? kDefaultAllocBytes : size;
}

void set_interval(SamplingOptions& sampling, Event event, uint64_t interval) {
  if (event == Event::cpu) sampling.interval_ns = interval;
  if (event == Event::wall) sampling.wall_ns = interval;
  if (event == Event::alloc) sampling.alloc_bytes = interval;
  if (event == Event::lock) sampling.lock_ns = interval;
  if (event == Event::nativemem) sampling.nativemem_bytes = interval;
  if (event == Event::perf) sampling.perf_period = interval;
}

uint64_t interval_of(const SamplingOptions& sampling, Event event) {
  if (event == Event::wall) return sampling.wall_ns.value_or(kDefaultWallNs);
  if (event == Event::alloc) return sampling.alloc_bytes.value_or(kDefaultAllocBytes);
  if (event == Event::lock) return sampling.lock_ns.value_or(kDefaultLockNs);
  if (event == Event::nativemem) return sampling.nativemem_bytes.value_or(0);
  if (event != Event::perf) return sampling.interval_ns;
  const PerfEventKind* kind = find_perf_event(sampling.perf_event);
  return sampling.perf_period != 0 || kind == nullptr ? sampling.perf_period : kind->default_period;
}

// Gathers what the options say, and decides at the end.
class EventChoice {
 public:
  explicit EventChoice(Options& options) : options_(options), sampling_(options.sampling) {}

  Status take(const GivenOption& option) {
    if (option.name == "interval") interval_ = &option;
    if (option.name == "live") is_live_ = true;
    if (option.name == "event") return take_event(option.value.value_or(""), true);
    if (!event_named(option.name)) return kOk;
    if (Status taken = take_event(option.name, false); !taken || !option.value) return taken;
    const Event event = named_.back();
    const Result<uint64_t> interval = parse_interval(event, *option.value);
    if (!interval) return interval.error();
    set_interval(sampling_, event, *interval);
    with_own_interval_.push_back(event);
    return kOk;
  }

  Status settle() {
    const Event main = main_.value_or(named_.empty() ? Event::cpu : named_.front());
    options_.view.event = main;
    // The cost of a deoptimization is measured in CPU samples.
    sampling_.samples_cpu = named_.empty() || has(named_, Event::cpu) || has(named_, Event::deopt);
    sampling_.tracks_live = is_live_;
    options_.view.live = is_live_ && has_lifetime(main);
    if (has(named_, Event::deopt) && !sampling_.captures_deopts) {
      return Error{"'event=deopt' shows the deoptimizations that 'nodeopt' leaves out; remove one of them"};
    }
    return interval_ != nullptr ? apply_interval(main) : kOk;
  }

 private:
  static bool has(const std::vector<Event>& events, Event event) {
    return std::find(events.begin(), events.end(), event) != events.end();
  }

  Status take_event(std::string_view name, bool is_main) {
    const std::optional<Event> event = event_named(name);
    if (!event) return no_such_event(name);
    if (*event == Event::cpu) {
      sampling_.clock = name == "cpu" ? CpuClock::best : name == "cpu-clock" ? CpuClock::perf_event : CpuClock::timer;
    } else if (*event == Event::perf) {
      if (!sampling_.perf_event.empty() && sampling_.perf_event != name) {
        return Error{"a run counts one perf event, and " + quote(sampling_.perf_event) + " is named too; remove one"};
      }
      sampling_.perf_event = name;
    } else {
      set_interval(sampling_, *event, interval_of(sampling_, *event));
    }
    named_.push_back(*event);
    if (is_main) main_ = event;
    return kOk;
  }

  // It is the main event's. But in async-profiler it is never for alloc, lock or nativemem, so those give way.
  Status apply_interval(Event main) {
    Event event = main;
    if (has(with_own_interval_, main) || (main != Event::cpu && main != Event::wall && main != Event::perf)) {
      if (records(sampling_, Event::perf)) event = Event::perf;
      if (sampling_.samples_cpu) event = Event::cpu;
    }
    if (has(with_own_interval_, event)) {
      options_.notes.push_back("option " + interval_->quoted() + " has no effect, since " +
                               quote(name_of(sampling_, event)) + " has a value of its own");
      return kOk;
    }
    const Result<uint64_t> interval = parse_interval(event, interval_->value.value_or(""));
    if (!interval) {
      return Error{"bad option " + interval_->quoted() +
                   (event == Event::cpu ? "" : " for " + name_of(sampling_, event)) + ": " + interval.error().message};
    }
    set_interval(sampling_, event, *interval);
    return kOk;
  }

  Options& options_;
  SamplingOptions& sampling_;
  std::vector<Event> named_;
  std::vector<Event> with_own_interval_;
  std::optional<Event> main_;
  const GivenOption* interval_ = nullptr;
  bool is_live_ = false;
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
    if (is_perf_event(name) && options.sampling.perf_event.empty()) options.sampling.perf_event = name;
  }
  options.view.live = is_live || (options.view.live && options.view.event == before);
  return kOk;
}

std::string event_list(const SamplingOptions& sampling, std::string_view separator) {
  std::string list;
  for (const Event event : sampled_events(sampling))
    list.append(list.empty() ? "" : separator) += name_of(sampling, event);
  return list;
}

}  // namespace

std::optional<Event> event_named(std::string_view name) {
  if (is_perf_event(name)) return Event::perf;
  if (std::find(kClockNames.begin(), kClockNames.end(), name) != kClockNames.end()) return Event::cpu;
  for (const Event event : {Event::cpu, Event::deopt, Event::wall, Event::alloc, Event::lock, Event::nativemem}) {
    if (name == event_name(event)) return event;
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
  if (sampling.user_time_only && sampling.samples_cpu && sampling.clock == CpuClock::timer) {
    return Error{
        "'alluser' needs perf_event, since CPU timers count the kernel's time too; remove it, or use event=cpu"};
  }
  if (!sampling.tracks_live || sampling.alloc_bytes || sampling.nativemem_bytes) return kOk;
  return Error{"'live' follows allocations until they are freed; add 'alloc' or 'nativemem'"};
}

Status check_view_is_recorded(const Options& options) {
  const auto& [sampling, view] = std::tie(options.sampling, options.view);
  if (!records(sampling, view.event)) {
    return Error{"this run does not record " + quote(name_of(sampling, view.event)) + "; it has " +
                 event_list(sampling, ", ") + (sampling.captures_deopts ? ", deopt" : "")};
  }
  if (view.live && !has_lifetime(view.event)) return Error{"'live' is for event=alloc and event=nativemem; remove it"};
  const bool tracks = sampling.tracks_live || (view.event == Event::nativemem && sampling.tracks_frees);
  if (view.live && !tracks) return Error{"this run does not track what is freed; give 'live' to 'start'"};
  return kOk;
}

bool records(const SamplingOptions& sampling, Event event) {
  switch (event) {
    case Event::cpu:
      return sampling.samples_cpu;
    case Event::deopt:
      return sampling.captures_deopts;
    case Event::wall:
      return sampling.wall_ns.has_value();
    case Event::alloc:
      return sampling.alloc_bytes.has_value();
    case Event::lock:
      return sampling.lock_ns.has_value();
    case Event::nativemem:
      return sampling.nativemem_bytes.has_value();
    case Event::perf:
      return !sampling.perf_event.empty();
  }
  return false;
}

std::vector<Event> sampled_events(const SamplingOptions& sampling) {
  std::vector<Event> events(kSampledEvents.begin(), kSampledEvents.end());
  std::erase_if(events, [&](Event event) { return !records(sampling, event); });
  return events;
}

std::string name_of(const SamplingOptions& sampling, Event event) {
  return event == Event::perf && !sampling.perf_event.empty() ? sampling.perf_event : std::string(event_name(event));
}

std::string describe_sampling(const SamplingOptions& sampling) {
  const std::vector<Event> events = sampled_events(sampling);
  if (events == std::vector{Event::cpu}) return "sampling every " + format_duration(sampling.interval_ns);
  std::string text;
  for (const Event event : events) {
    const uint64_t interval = interval_of(sampling, event);
    text += (text.empty() ? "sampling " : ", ") + name_of(sampling, event);
    if (interval <= 1) {
      text += " in full";
    } else if (event == Event::perf) {
      text += " every " + std::to_string(interval);
    } else {
      text += " every " + (has_lifetime(event) ? format_exact_size(interval) : format_duration(interval));
    }
    if (has_lifetime(event) && sampling.tracks_live) text += " (live)";
  }
  return text;
}

std::map<std::string, std::string> event_properties(const Options& options) {
  const SamplingOptions& sampling = options.sampling;
  std::map<std::string, std::string> properties{{"event", name_of(sampling, options.view.event)},
                                                {"events", event_list(sampling, ",")}};
  if (sampling.tracks_live) properties["live"] = "on";
  for (const Event event : sampled_events(sampling)) {
    if (event == Event::cpu) continue;  // the recording's header has that one
    properties[std::string(event_name(event)) + ".interval"] = std::to_string(interval_of(sampling, event));
  }
  return properties;
}

}  // namespace hotseam
