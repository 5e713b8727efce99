#include "profile/import/jfr_import.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "base/thread_states.hpp"
#include "profile/import/jfr_settings.hpp"
#include "profile/import/jfr_spans.hpp"

namespace hotseam::input {
namespace {

using recording::Sample;

// The JDK records every park. Waiting for work, a condition, a latch or a future is not waiting for a lock.
bool is_lock_class(std::string_view name) {
  if (!name.starts_with("java/util/concurrent/")) return name.ends_with("Sync");
  return name.starts_with("java/util/concurrent/Semaphore") ||
         (name.starts_with("java/util/concurrent/locks/") && !name.ends_with("ConditionObject"));
}

class JfrImporter {
 public:
  explicit JfrImporter(JfrEvents file) : file_(std::move(file)), settings_(file_), out_(std::move(file_.frames)) {
    for (const JfrEvent& event : file_.events) has_kind_[static_cast<size_t>(event.kind())] = true;
    for (const JfrEvents::Thread& thread : file_.threads) add_thread(thread);
    out_.threads = std::move(threads_).values();
  }

  Result<recording::Recording> import(std::string_view name) && {
    recording::RunInfo& run = out_.run;
    if (!file_.events.empty()) {
      run.start_unix_ns = static_cast<int64_t>(file_.events.front().end_unix_ns);
      run.duration_ns = std::max(file_.last_unix_ns, file_.events.back().end_unix_ns) - run.start_unix_ns;
    }
    choose_clock();
    for (const JfrEvent& event : file_.events) add(event);
    if (out_.samples.empty() && out_.spans.empty()) {
      return Error{!file_.failure.empty()
                       ? "cannot be read by the JDK (" + printable(file_.failure) +
                             "); it may be cut short or unfinished"
                       : "holds no samples; record for longer, with -XX:StartFlightRecording:settings=profile"};
    }
    if (std::max(std::ranges::max(totals_), run.duration_ns) > recording::kLargestTotal) {
      return Error{"has times or amounts that add up to more than " + format_count(recording::kLargestTotal) +
                   "; it is damaged"};
    }
    link_spans(out_);
    describe_run();
    add_degradations(name);
    return std::move(out_);
  }

 private:
  bool has(JfrKind kind) const { return has_kind_[static_cast<size_t>(kind)]; }
  const std::string& text(const JfrEvent& event, size_t field) const { return file_.texts[event.fields[field]]; }
  uint64_t time_of(const JfrEvent& event) const { return event.end_unix_ns - out_.run.start_unix_ns; }
  recording::Word word_or_unknown(const JfrEvent& event, size_t field) {
    return out_.labels.word(text(event, field).empty() ? "unknown" : text(event, field));
  }
  bool ends_in_java(uint32_t stack) const {
    return stack != 0 && out_.sites[out_.stacks.key(stack)].kind == recording::Site::Kind::java;
  }
  void leave_out(const JfrEvent& event) { ++left_out_[std::string(kJfrTypes[event.type].name)]; }

  void add_thread(const JfrEvents::Thread& thread) {
    const std::string& name = file_.texts[thread.name];
    if (thread.is_virtual) {
      const recording::Label mounted{recording::Labels::kVirtualThread, out_.labels.word(name), thread.id};
      on_thread_.push_back({.thread = threads_.intern({0, "carriers"}), .labels = out_.labels.with(0, mounted)});
    } else {
      on_thread_.push_back({.thread = threads_.intern({static_cast<uint32_t>(thread.id), name})});
    }
  }

  void choose_clock() {
    RecordedEvents& events = out_.run.events;
    const std::string event = settings_.text("event").value_or("");
    const bool is_wall = event == "wall";
    wall_interval_ = settings_.number(is_wall && !settings_.text("wall") ? "interval" : "wall", 50 * kMillisecond);
    has_wall_executions_ = is_wall || settings_.text("wall");
    constexpr std::array<std::string_view, 6> kClocks{"", "cpu", "cpu-clock", "ctimer", "itimer", "wall"};
    if (std::ranges::count(kClocks, event) == 0) events.perf_name = event;

    if (settings_.is_async_profiler()) {
      interval_ = settings_.number("interval", events.perf_name.empty() ? 10 * kMillisecond : 1);
      out_.run.clock = "async-profiler's " + settings_.text("engine").value_or("");
    } else if (has(JfrKind::cpu_time)) {
      for (const JfrEvent& each : file_.events) {
        if (each.kind() == JfrKind::cpu_time && each.fields[0] - 1 < interval_ - 1) interval_ = each.fields[0];
      }
      out_.run.clock = "JFR's CPU timers";
    } else {
      periods_ = settings_.times_ns("jdk.ExecutionSample", "period");
      interval_ = periods_.empty() ? 0 : periods_.front();
      out_.run.clock = "JFR's sampler";
    }
    if (interval_ == 0) interval_ = 20 * kMillisecond;
  }

  Sample add_sample(const JfrEvent& event, Event kind, uint64_t amount, const std::string& leaf = "") {
    Sample sample = on_thread_[event.thread];
    sample.time_ns = time_of(event);
    sample.stack = file_.stacks[event.stack].node;
    sample.end = file_.stacks[event.stack].is_truncated ? WalkEnd::truncated : WalkEnd::whole;
    sample.event = kind;
    sample.amount = std::min(amount, recording::kLargestTotal + 1);
    if (kind_of(kind).is_wait) sample.duration_ns = std::min(amount, sample.time_ns);
    if (!leaf.empty())
      sample.labels = out_.labels.with(sample.labels, {out_.labels.leaf_key(kind), out_.labels.word(leaf)});
    uint64_t& total = totals_[index_of(kind)];
    total = std::min(total + sample.amount, recording::kLargestTotal + 1);
    is_recorded_[index_of(kind)] = true;
    out_.samples.push_back(sample);
    return sample;
  }

  void add_wall(const JfrEvent& event, uint64_t intervals, uint64_t lasts_ns) {
    const auto count = static_cast<uint32_t>(std::clamp<uint64_t>(intervals, 1, 1 << 22));
    const bool runs = text(event, 0) == "STATE_RUNNABLE";
    Sample sample =
        add_sample(event, Event::wall, count * wall_interval_, runs ? std::string(kRunningState) : "not running");
    sample.count = count;
    // Its time is that of its first interval.
    sample.duration_ns = std::min(lasts_ns, out_.run.duration_ns - sample.time_ns);
    sample.time_ns += sample.duration_ns;
    out_.samples.set(out_.samples.last_index(), sample);
  }

  void add_execution(const JfrEvent& event) {
    if (has_wall_executions_ && text(event, 0) != "STATE_DEFAULT") return add_wall(event, 1, 0);
    if (has(JfrKind::cpu_time)) return leave_out(event);
    const bool is_counter = !out_.run.events.perf_name.empty();
    add_sample(event, is_counter ? Event::perf : Event::cpu, is_counter ? interval_ : 0);
  }

  void add_allocation(const JfrEvent& event) {
    // The JDK's samples are drawn from the other two events, so together they would count twice.
    const bool has_all = has(JfrKind::new_tlab) || has(JfrKind::outside_tlab);
    if (event.kind() == JfrKind::allocation_sample && has_all) return leave_out(event);
    const Sample sample = add_sample(event, Event::alloc, event.fields[1], text(event, 0));
    if (settings_.text("live") != "true") return;
    out_.samples.set_last(&Sample::life, Sample::Life::freed);
    objects_[{sample.thread, event.fields[0]}].push_back(out_.samples.size() - 1);
  }

  // Its time is taken just after that of its allocation.
  void add_live_object(const JfrEvent& event) {
    const std::vector<size_t>& alike = objects_[{on_thread_[event.thread].thread, event.fields[0]}];
    const auto later = std::ranges::upper_bound(alike, event.fields[1] - out_.run.start_unix_ns, {},
                                                [&](size_t index) { return out_.samples[index].time_ns; });
    if (later == alike.begin() || out_.samples[later[-1]].life == Sample::Life::live) return leave_out(event);
    out_.samples.set(later[-1], &Sample::life, Sample::Life::live);
  }

  void add_malloc(const JfrEvent& event) {
    add_sample(event, Event::nativemem, event.fields[1]);
    if (!has(JfrKind::free)) return;
    out_.samples.set_last(&Sample::life, Sample::Life::live);
    add_free(event);
    blocks_[event.fields[0]] = out_.samples.size() - 1;
  }

  void add_free(const JfrEvent& event) {
    if (auto block = blocks_.extract(event.fields[0]))
      out_.samples.set(block.mapped(), &Sample::life, Sample::Life::freed);
  }

  void add_deopt(const JfrEvent& event) {
    Sample sample = add_sample(event, Event::deopt, 0);
    if (!ends_in_java(sample.stack)) {
      const recording::JavaFrame frame{static_cast<uint32_t>(event.fields[0]), -1,
                                       static_cast<uint32_t>(std::max(static_cast<int32_t>(event.fields[1]), 0))};
      out_.sites.push_back({.kind = recording::Site::Kind::java, .tier = Tier::c2, .frames = {&frame, 1}});
      sample.stack = out_.stacks.child(sample.stack, out_.sites.size() - 1);
      out_.samples.set_last(&Sample::stack, sample.stack);
    }
    out_.deopts.push_back({static_cast<uint32_t>(out_.samples.size() - 1), DeoptKind::trap,
                           out_.stacks.key(sample.stack), static_cast<uint32_t>(event.fields[2]),
                           word_or_unknown(event, 3), word_or_unknown(event, 4)});
  }

  void add_span(const JfrEvent& event, const std::string& name) {
    const uint64_t duration_ns = std::min(event.duration_ns, recording::kLargestTotal);
    out_.spans.push_back({.name = out_.labels.word(name.empty() ? "span" : name),
                          .thread = on_thread_[event.thread].thread,
                          .begin_ns = static_cast<int64_t>(time_of(event) - duration_ns),
                          .duration_ns = duration_ns,
                          .labels = on_thread_[event.thread].labels,
                          .weight = 1});
  }

  void add_traced_call(const JfrEvent& event) {
    uint64_t number = event.fields[0];
    // async-profiler names no method, but ends the stack in it.
    const uint32_t stack = file_.stacks[event.stack].node;
    if (out_.methods[number].class_name.empty() && ends_in_java(stack))
      number = out_.sites[out_.stacks.key(stack)].frames.front().method;
    const recording::Method& method = out_.methods[number];
    std::string name = method.class_name + "." + method.name;
    std::ranges::replace(name, '/', '.');
    add_span(event, name);
  }

  void add_jvm(const JfrEvent& event) {
    const std::string& version = text(event, 0);
    out_.run.jvm = version.substr(0, version.find(" for linux"));
    // The arguments after it may hold secrets.
    out_.run.command = text(event, 1).substr(0, text(event, 1).find(' '));
    out_.run.pid = static_cast<uint32_t>(event.fields[2]);
  }

  void add(const JfrEvent& event) {
    switch (event.kind()) {
      case JfrKind::setting:
        return;
      case JfrKind::jvm:
        return add_jvm(event);
      case JfrKind::execution:
        return add_execution(event);
      case JfrKind::cpu_time:
        add_sample(event, Event::cpu, 0);
        out_.samples.set_last(&Sample::count, std::clamp<uint64_t>(event.fields[0] / interval_, 1, 1 << 16));
        return;
      case JfrKind::cpu_time_lost:
        lost_ += event.fields[0];
        return;
      case JfrKind::wall:
        return add_wall(event, event.fields[1], event.fields[2]);
      case JfrKind::new_tlab:
      case JfrKind::outside_tlab:
      case JfrKind::allocation_sample:
        return add_allocation(event);
      case JfrKind::live_object:
        return add_live_object(event);
      case JfrKind::monitor:
      case JfrKind::park:
        if (event.kind() == JfrKind::monitor || is_lock_class(text(event, 0)))
          add_sample(event, Event::lock, event.duration_ns, text(event, 0));
        return;
      case JfrKind::malloc:
        return add_malloc(event);
      case JfrKind::free:
        return add_free(event);
      case JfrKind::native_lock:
        add_sample(event, Event::nativelock, event.duration_ns);
        return;
      case JfrKind::deopt:
        return add_deopt(event);
      case JfrKind::pause: {
        const uint64_t duration_ns = std::min(event.duration_ns, time_of(event));
        return out_.gc_pauses.push_back({time_of(event) - duration_ns, duration_ns});
      }
      case JfrKind::method_trace:
        return add_traced_call(event);
      case JfrKind::span:
        return add_span(event, text(event, 0));
      case JfrKind::left_out:
        return leave_out(event);
    }
  }

  void describe_run() {
    recording::RunInfo& run = out_.run;
    const std::vector<uint64_t> thresholds = settings_.times_ns("jdk.JavaMonitorEnter", "threshold");
    const std::map<Event, uint64_t> intervals{
        {Event::cpu, interval_},
        {Event::perf, interval_},
        {Event::wall, wall_interval_},
        {Event::alloc, settings_.number("alloc", 0)},
        {Event::lock, settings_.number("lock", thresholds.empty() ? 0 : thresholds.front())},
        {Event::nativemem, settings_.number("nativemem", 0)},
        {Event::nativelock, settings_.number("nativelock", 0)}};
    for (const auto& [event, interval] : intervals) {
      if (is_recorded_[index_of(event)]) run.events.set(event, interval);
    }
    if (run.events.sampled().empty()) run.events.set(Event::cpu, interval_);
    run.main_event = run.events.sampled().front();
    if (!out_.deopts.empty() || settings_.is_enabled("jdk.Deoptimization")) run.events.set(Event::deopt);
    run.has_mixed_intervals[index_of(Event::alloc)] = run.events.has(Event::alloc) && intervals.at(Event::alloc) == 0;
    run.has_pauses = !out_.gc_pauses.empty() || settings_.is_enabled("jdk.GCPhasePause");
    std::ranges::sort(out_.gc_pauses, {}, &recording::GcPause::start_ns);
    // The JDK does not say which compiler made a frame.
    run.has_tiers = settings_.is_async_profiler();
    run.origin = std::string(settings_.is_async_profiler() ? "JFR of async-profiler" : "JFR") +
                 "; the names of source files go by the classes";
    run.ended = out_.finished = true;
  }

  void add_degradations(std::string_view name) {
    const RecordedEvents& events = out_.run.events;
    const auto add_if = [&](bool holds, recording::Degradation degradation) {
      if (holds) out_.degradations.push_back(std::move(degradation));
    };
    add_if(!file_.failure.empty(), {"jfr-cut-short", {quote(name), printable(file_.failure)}});
    const bool is_jdk = !settings_.is_async_profiler() && !file_.has_native_frames;
    add_if(is_jdk && has(JfrKind::execution) && !has(JfrKind::cpu_time), {"jfr-java-only"});
    add_if(has(JfrKind::cpu_time), {"jfr-java-threads"});
    add_if(lost_ != 0, {"jfr-lost", {}, lost_});
    add_if(is_jdk && std::ranges::any_of(file_.stacks, &JfrEvents::Stack::is_truncated), {"jfr-stack-depth"});
    const bool uses_period = has(JfrKind::execution) && !has(JfrKind::cpu_time) && !settings_.is_async_profiler();
    add_if(uses_period && periods_.size() != 1, {"jfr-period", {format_duration(interval_)}});
    add_if(events.has(Event::perf) && settings_.number("interval", 0) == 0, {"jfr-counter-interval"});
    for (const Event event : {Event::lock, Event::nativelock, Event::nativemem}) {
      if (!events.has(event) || events.interval(event) <= 1) continue;
      out_.degradations.push_back({"jfr-not-scaled", {format_amount_of(event)}, 0, event});
    }
    add_if(!out_.deopts.empty(), {"jfr-traps-only"});
    add_if(!out_.spans.empty(), {"jfr-spans"});
    for (const auto& [type, count] : left_out_) out_.degradations.push_back({"jfr-left-out", {type}, count});
  }

  std::string format_amount_of(Event event) const {
    const uint64_t interval = out_.run.events.interval(event);
    return kind_of(event).unit == "ns" ? format_duration(interval) : format_exact_size(interval);
  }

  JfrEvents file_;
  const JfrSettings settings_;
  recording::Recording out_;
  std::array<bool, static_cast<size_t>(JfrKind::left_out) + 1> has_kind_{};
  Interner<recording::Thread> threads_;
  std::vector<Sample> on_thread_;  // samples in which only the thread is set
  uint64_t interval_ = 0;          // of jdk.ExecutionSample or jdk.CPUTimeSample
  std::vector<uint64_t> periods_;
  uint64_t lost_ = 0;
  uint64_t wall_interval_ = 0;
  bool has_wall_executions_ = false;
  PerEvent<bool> is_recorded_{};
  PerEvent<uint64_t> totals_{};
  std::map<std::pair<uint32_t, uint64_t>, std::vector<size_t>> objects_;  // samples, by thread and class
  std::unordered_map<uint64_t, size_t> blocks_;                           // samples, by address
  std::map<std::string, uint64_t> left_out_;
};

}  // namespace

Result<recording::Recording> import_jfr(JfrEvents file, std::string_view name) {
  return JfrImporter(std::move(file)).import(name);
}

}  // namespace hotseam::input
