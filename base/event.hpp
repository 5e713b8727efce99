// What a sample can be of. Options, recordings and outputs all go by this one table.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"

namespace hotseam {

// The numbers are part of the file format: add at the end.
enum class Event : uint8_t {
  cpu,
  deopt,
  wall,
  alloc,
  lock,
  nativemem,
  perf,
  crash,
  spans,
  safepoint,
  nativelock,
  holders,
  span_holders,
};

struct EventKind {
  enum class Sampling : uint8_t {
    by_time,    // a sample stands for whole intervals
    by_count,   // the same, of a counter
    by_amount,  // each sample has an amount of its own
    every,      // each occurrence is recorded, and has no amount
    internal,   // no option names it, and no view shows it
  };
  // The label that ends each of its stacks.
  struct Leaf {
    enum class Style : uint8_t { plain, state, java_class };
    std::string_view key;  // empty if it has none
    std::string_view title;
    Style style = Style::plain;
    std::string_view preposition;  // before it in a finding: "mostly with malloc"
  };
  struct Words {
    std::string_view title;
    std::string_view kinds_title;  // these three head the summary's tables
    std::string_view functions_title;
    std::string_view lines_title;
    std::string_view after_amount;  // follows the sum of a run: "1.2 GiB allocated"
    std::string_view after_interval;
    std::string_view every_one;    // for an interval of 0 or 1
    std::string_view why_nothing;  // follows "the recording holds no samples of NAME"
  };
  // A finding about a function reads "NAME VERB 12.0% of WHOLE".
  struct Claim {
    std::string_view verb = "has";
    std::string_view whole = "the samples";
  };
  // For allocations, which may be freed.
  struct Lifetime {
    std::string_view view_id;  // in the page's address; empty if the event has no lifetime
    std::string_view title;
    std::string_view state;    // "of which 3 MiB still live"
    std::string_view meaning;  // "the 3 MiB that had not been freed"
  };
  // Go's names, where Go has such a profile. One file holds all, so no two counts or amounts share one. Pyroscope takes
  // any type that is just "samples" for CPU time.
  struct PprofTypes {
    std::string_view count;
    std::string_view amount;
    std::string_view period;
  };

  std::string_view name;
  std::string_view help;  // of an option of this name, such as alloc=512k; empty if there is none
  Sampling sampling;
  std::string_view unit;  // of intervals and amounts: "ns", "bytes", "events", or empty
  uint64_t default_interval = 0;
  bool zero_takes_all = false;  // else an interval of 0 means the default
  bool is_wait = false;         // its amount is its duration, so a window may cut it anywhere
  bool hides_counts = false;    // its samples come at a rate that varies, so only their amounts mean something
  std::optional<Event> source;  // the event that records it too
  Leaf leaf;
  Words words;
  Claim claim;
  Lifetime lifetime;
  PprofTypes pprof;
};

inline constexpr auto kEventKinds = std::to_array<EventKind>({
    {.name = "cpu",
     .sampling = EventKind::Sampling::by_time,
     .unit = "ns",
     .default_interval = 10 * kMillisecond,
     .words = {"CPU profile", "Where the time went", "Hottest functions", "Hottest source lines"},
     .claim = {"takes", "the CPU time"},
     .pprof = {"samples", "cpu", "cpu"}},
    {.name = "deopt",
     .sampling = EventKind::Sampling::every,
     .leaf = {"reason", "Reasons, which hotseam report explains", EventKind::Leaf::Style::plain, "for "},
     .words = {"Deoptimizations", "Which code was deoptimized", "Methods with the most events",
               "Source lines with the most events"},
     .claim = {"has", "the deoptimizations"},
     .pprof = {"deoptimizations", "", "deoptimizations"}},
    {.name = "wall",
     .help = "sample every thread, running or not, every TIME (default 50ms)",
     .sampling = EventKind::Sampling::by_time,
     .unit = "ns",
     .default_interval = 50 * kMillisecond,
     .leaf = {"state", "Thread states", EventKind::Leaf::Style::state},
     .words = {"Wall-clock profile", "Where the threads were", "Functions with the most time",
               "Source lines with the most time", ", summed over the threads"},
     .claim = {"takes", "the threads' time"},
     .pprof = {"wall_samples", "wall", "wall"}},
    {.name = "alloc",
     .help = "sample Java allocations, one every BYTES (default 512k)",
     .sampling = EventKind::Sampling::by_amount,
     .unit = "bytes",
     .default_interval = 512 * kKibibyte,
     .leaf = {"class", "Classes", EventKind::Leaf::Style::java_class},
     .words = {"Allocation profile", "Which code allocated", "Functions that allocate the most",
               "Source lines that allocate the most", " allocated", "", "every allocation"},
     .claim = {"allocates", "the bytes"},
     .lifetime = {"live", "Live objects", "still live", "survived a collection and had not been collected"},
     .pprof = {"alloc_samples", "alloc_space", "space"}},
    {.name = "lock",
     .help = "sample waits for locks, one every TIME of waiting (default 10us)",
     .sampling = EventKind::Sampling::by_amount,
     .unit = "ns",
     .default_interval = 10 * kMicrosecond,
     .zero_takes_all = true,
     .is_wait = true,
     .leaf = {"class", "Locks", EventKind::Leaf::Style::java_class, "for a lock of class "},
     .words = {"Lock profile", "Which code waited", "Functions that waited longest", "Source lines that waited longest",
               " of waiting, summed over the threads", " of waiting", "every wait",
               ", as no thread waited long enough for a lock"},
     .claim = {"accounts for", "the waiting"},
     .pprof = {"lock_samples", "delay", "delay"}},
    {.name = "nativemem",
     .help = "sample malloc and its family, one call every BYTES (default all)",
     .sampling = EventKind::Sampling::by_amount,
     .unit = "bytes",
     .zero_takes_all = true,
     .leaf = {"allocator", "Allocators", EventKind::Leaf::Style::plain, "with "},
     .words = {"Native memory profile", "Which code allocated", "Functions that allocate the most",
               "Source lines that allocate the most", " allocated", "", "every allocation"},
     .claim = {"allocates", "the bytes"},
     .lifetime = {"nativemem-live", "Native memory not freed", "not freed", "had not been freed"},
     .pprof = {"native_alloc_samples", "native_alloc_space", "space"}},
    // Its title and its types in pprof take the name of the counter.
    {.name = "perf",
     .sampling = EventKind::Sampling::by_count,
     .unit = "events",
     .words = {"", "Where the events happened", "Functions with the most events", "Source lines with the most events"},
     .claim = {"causes", "the events"}},
    {.name = "crash", .sampling = EventKind::Sampling::internal},
    {.name = "spans",
     .sampling = EventKind::Sampling::by_amount,
     .unit = "ns",
     .zero_takes_all = true,
     .hides_counts = true,
     .leaf = {"state", "Thread states", EventKind::Leaf::Style::state},
     .words = {"Time in spans", "Where the threads were", "Functions with the most time",
               "Source lines with the most time", " inside spans", "", "varies with the load",
               ", as no span was sampled; check the pattern of trace=, or profile for longer"},
     .claim = {"takes", "the time in spans"},
     .pprof = {"span_samples", "span_wall", "wall"}},
    {.name = "safepoint",
     .help = "sample the threads that delay safepoints, every TIME of delay (default 1ms)",
     .sampling = EventKind::Sampling::by_amount,
     .unit = "ns",
     .default_interval = kMillisecond,
     .hides_counts = true,
     .leaf = {"operation", "Operations that asked", EventKind::Leaf::Style::state, "for "},
     .words = {"Delays of safepoints", "Which code was slow to stop", "Functions that were slowest to stop",
               "Source lines that were slowest to stop", " of waiting for threads to stop", " of delay", "",
               ", as no safepoint was delayed for long enough"},
     .claim = {"causes", "the delay"},
     .pprof = {"safepoint_samples", "safepoint_delay", "delay"}},
    {.name = "nativelock",
     .help = "sample waits for pthread mutexes and rwlocks, one every TIME of waiting (default 10us)",
     .sampling = EventKind::Sampling::by_amount,
     .unit = "ns",
     .default_interval = 10 * kMicrosecond,
     .zero_takes_all = true,
     .is_wait = true,
     .leaf = {"lock_function", "Locks", EventKind::Leaf::Style::plain, "in "},
     .words = {"Native lock profile", "Which code waited", "Functions that waited longest",
               "Source lines that waited longest", " of waiting, summed over the threads", " of waiting", "every wait",
               ", as no thread waited long enough for a native lock"},
     .claim = {"accounts for", "the waiting"},
     .pprof = {"native_lock_samples", "native_lock_delay", "delay"}},
    {.name = "holders",
     .sampling = EventKind::Sampling::by_amount,
     .unit = "ns",
     .hides_counts = true,
     .source = Event::lock,
     .leaf = {"class", "Locks", EventKind::Leaf::Style::java_class, "with a lock of class "},
     .words = {"Holders of locks", "Which code held the locks", "Functions that made others wait longest",
               "Source lines that made others wait longest", " that others waited", "", "varies with the load",
               ", as no thread was seen waiting for a lock"},
     .claim = {"causes", "the waiting"},
     .pprof = {"holder_samples", "holder_delay", "delay"}},
    {.name = "span-holders",
     .sampling = EventKind::Sampling::by_amount,
     .unit = "ns",
     .hides_counts = true,
     .source = Event::spans,
     .leaf = {"class", "Locks", EventKind::Leaf::Style::java_class, "with a lock of class "},
     .words = {"Threads that held spans up", "Which code held them up", "Functions that made spans wait longest",
               "Source lines that made spans wait longest", " that spans waited", "", "varies with the load",
               ", as no span was seen waiting for another thread"},
     .claim = {"causes", "the spans' waiting"},
     .pprof = {"span_holder_samples", "span_holder_delay", "delay"}},
});

template <class T>
using PerEvent = std::array<T, kEventKinds.size()>;

constexpr size_t index_of(Event event) {
  return static_cast<size_t>(event);
}

constexpr const EventKind& kind_of(Event event) {
  return kEventKinds[index_of(event)];
}

constexpr std::string_view event_name(Event event) {
  return kind_of(event).name;
}

// The event that a run must record to have this one.
constexpr Event source_of(Event event) {
  return kind_of(event).source.value_or(event);
}

constexpr bool has_lifetime(Event event) {
  return !kind_of(event).lifetime.view_id.empty();
}

// Whether it has an interval.
constexpr bool is_sampled(Event event) {
  return kind_of(event).sampling < EventKind::Sampling::every;
}

inline constexpr PerEvent<Event> kEvents = [] {
  PerEvent<Event> events{};
  for (size_t index = 0; index < events.size(); ++index) events[index] = static_cast<Event>(index);
  return events;
}();

// The events that a run records.
struct RecordedEvents {
  PerEvent<std::optional<uint64_t>> intervals;  // how much one sample stands for
  std::string perf_name;                        // of the counter that Event::perf stands for
  bool tracks_live = false;

  bool has(Event event) const { return intervals[index_of(event)].has_value(); }
  // The default if it is not recorded.
  uint64_t interval(Event event) const { return intervals[index_of(event)].value_or(kind_of(event).default_interval); }
  void set(Event event, uint64_t interval = 0) { intervals[index_of(event)] = interval; }
  void remove(Event event) { intervals[index_of(event)].reset(); }

  std::string name_of(Event event) const {
    return event == Event::perf && !perf_name.empty() ? perf_name : std::string(event_name(event));
  }

  std::vector<Event> sampled() const {
    std::vector<Event> events(kEvents.begin(), kEvents.end());
    std::erase_if(events, [&](Event event) { return !has(event) || !is_sampled(event); });
    return events;
  }
};

}  // namespace hotseam
