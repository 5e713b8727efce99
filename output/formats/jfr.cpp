// Turns a recording's samples into Flight Recorder events. The fields of each are in jfr_types.cpp.
#include <algorithm>
#include <unordered_map>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "log/log.hpp"
#include "output/formats/jfr_constants.hpp"
#include "output/formats/jfr_labels.hpp"
#include "output/words/deopts.hpp"
#include "output/writer.hpp"
#include "recording/event_totals.hpp"
#include "recording/window.hpp"

namespace hotseam::output {
namespace {

using Life = recording::Sample::Life;

// The JDK's words for a time that is not known, and for one that has no end.
constexpr auto kJfrNoTime = static_cast<uint64_t>(INT64_MIN);
constexpr auto kJfrForever = static_cast<uint64_t>(INT64_MAX);
constexpr uint64_t kNanosPerMilli = 1'000'000;
// An ExecutionSample has no weight, so a sample is repeated. Another tool's counts may be nanoseconds, and too many.
constexpr uint64_t kMostRepeatedSamples = 20'000'000;
constexpr uint64_t kMostScaledSamples = 1'000'000;
// Readers put an event in a range of time by its start, so a long wall sample is cut up, into at most so many more.
constexpr uint64_t kMostWallPieces = 2'000'000;

// A recording does not say whether a wait was for a monitor, but a thread that parks does so through these classes.
bool is_parking(const View& view, uint32_t stack) {
  for (; stack != StackTree::kRoot; stack = view.stacks.parent(stack)) {
    const Function& function = view.functions[view.top_frame(stack).function];
    if (function.language != Function::Language::java) continue;
    return function.class_name.starts_with("java/util/concurrent/locks/") ||
           (function.class_name.ends_with("/misc/Unsafe") && function.name == "park");
  }
  return false;
}

class JfrWriter {
 public:
  JfrWriter(const Profile& profile, const ViewOptions& options)
      : profile_(profile), options_(options), constants_(profile, chunk_) {
    for (const recording::Deopt& deopt : profile.deopts) deopts_[deopt.sample] = &deopt;
  }

  std::string write() && {
    add_information();
    for (const recording::EventTotals& totals : recorded_events(profile_)) {
      add_samples(totals.event);
      add_settings(totals);
    }
    if (!profile_.deopts.empty()) add_samples(Event::deopt);
    if (profile_.run.events.has(Event::deopt)) add_setting(JfrType::deoptimization, "enabled", "true");
    add_pauses();
    add_spans();
    if (labels_.keys_left_out() != 0) {
      const std::string message = "JFR has a field for each key of a label, so the " +
                                  format_count(labels_.keys_left_out(), "rarest key") + " did not fit";
      log::warning(message);
      add_caveat(message);
    }
    const Overview overview = overview_of_all(summarize_all(profile_));
    for (const std::string& caveat : overview.caveats) add_caveat(caveat);
    return std::move(chunk_).finish(profile_.run.start_unix_ns, profile_.run.duration_ns, labels_.keys());
  }

 private:
  // The beginning of an event with no time, duration, thread or stack.
  static JfrFields timeless() { return JfrFields().number(0).number(0).number(0).number(0); }

  void add_caveat(std::string_view message) { chunk_.add_event(JfrType::caveat, JfrFields().number(0).text(message)); }

  void add_information() {
    const std::string jvm = printable(profile_.run.jvm);
    JfrFields fields;
    fields.number(0).text(jvm.substr(0, jvm.rfind(' '))).text(jvm).null_text().null_text();
    fields.text(printable(profile_.run.command)).number(kJfrNoTime).number(profile_.run.pid);
    if (!jvm.empty()) chunk_.add_event(JfrType::jvm_information, fields);

    fields =
        timeless().number(1).text(options_.title.empty() ? "hotseam" : printable(options_.title)).null_text().number(1);
    fields.number(kJfrForever).number(kJfrNoTime).number(0);
    fields.number(profile_.run.start_unix_ns / static_cast<int64_t>(kNanosPerMilli));
    chunk_.add_event(JfrType::active_recording, fields.number(profile_.run.duration_ns / kNanosPerMilli));

    for (const std::string& pattern : options_.include) add_caveat("only stacks with a frame like " + quote(pattern));
    for (const std::string& pattern : options_.require)
      add_caveat("only stacks that also have a frame like " + quote(pattern));
    for (const std::string& pattern : options_.exclude) add_caveat("only stacks with no frame like " + quote(pattern));
  }

  void add_setting(JfrType type, std::string_view name, std::string_view value) {
    chunk_.add_event(JfrType::active_setting, timeless().number(jfr_id(type)).text(name).text(value));
  }

  void add_settings(const recording::EventTotals& totals) {
    const uint64_t interval = totals.interval * (totals.event == Event::cpu ? samples_per_event_ : 1);
    const auto add = [&](JfrType type, std::string_view name, const std::string& value) {
      add_setting(type, "enabled", "true");
      if (interval != 0) add_setting(type, name, value);
    };
    const std::string number = std::to_string(interval);
    const std::string time =
        interval % kNanosPerMilli == 0 ? std::to_string(interval / kNanosPerMilli) + " ms" : number + " ns";
    if (totals.event == Event::cpu) add(JfrType::execution_sample, "period", time);
    if (totals.event == Event::wall) add(JfrType::wall_sample, "period", time);
    if (totals.event == Event::alloc) add(JfrType::allocation_sample, "interval", number + " bytes");
    if (totals.event == Event::nativemem) add(JfrType::native_allocation, "interval", number + " bytes");
    if (totals.event == Event::perf) add(JfrType::perf_sample, "interval", number);
    if (totals.event != Event::lock) return;
    add(JfrType::monitor_enter, "interval", time);
    add(JfrType::thread_park, "interval", time);
  }

  void add_pauses() {
    uint32_t number = 0;
    for (const recording::GcPause& pause : profile_.gc_pauses) {
      if (!pause.collects) continue;
      JfrFields fields;
      fields.number(pause.start_ns).number(pause.duration_ns).number(0).number(number++).text("GC Pause");
      chunk_.add_event(JfrType::gc_pause, fields);
    }
    if (number != 0) add_setting(JfrType::gc_pause, "enabled", "true");
  }

  // Sets how many of the profile's counts make one ExecutionSample.
  void scale_executions(const View& view) {
    uint64_t total = 0;
    for (const ViewSample& sample : view.samples) total += sample.count;
    const uint64_t per_sample = view.measure.counts_per_sample();
    if (total / per_sample > view.samples.size() + kMostRepeatedSamples) {
      while (total / per_sample / samples_per_event_ > view.samples.size() + kMostScaledSamples)
        samples_per_event_ *= 10;
    }
    counts_per_event_ = per_sample * samples_per_event_;
    counts_carried_ = counts_per_event_ / 2;
    if (counts_per_event_ == 1) return;
    const std::string message =
        samples_per_event_ == 1
            ? "JFR has no fractions of a sample, so each count is rounded and the remainder goes to the next stack"
            : "JFR has an event for each sample and these are too many, so one event stands for " +
                  format_count(samples_per_event_, "sample");
    log::warning(message);
    add_caveat(message);
  }

  void scale_wall_pieces(const View& view) {
    uint64_t total = 0;
    for (const ViewSample& sample : view.samples) total += profile_.samples[sample.origin].count - 1;
    intervals_per_piece_ = total / kMostWallPieces + 1;
    if (intervals_per_piece_ == 1) return;
    add_caveat("a wall-clock event lasts for up to " + format_count(intervals_per_piece_, "interval") +
               ", to keep the file small; go by its duration, or convert a shorter time with --from and --to");
  }

  void add_samples(Event event) {
    ViewOptions options = options_;
    options.event = event;
    options.live = false;
    options.group_by.clear();
    const View view = build_view(profile_, options, Format::jfr);
    const std::vector<bool> selected = selected_samples(view, options);
    if (event == Event::cpu) scale_executions(view);
    if (event == Event::wall) scale_wall_pieces(view);
    for (size_t i = 0; i < selected.size(); ++i) {
      if (!selected[i]) continue;
      const ViewSample& sample = view.samples[i];
      const Sample& origin = profile_.samples[sample.origin];
      JfrFields place;
      place.number(constants_.thread(origin)).number(constants_.stack_trace(origin));
      present_labels_ = labels_.fields_of(origin.labels, origin.event);
      add_events(place, view, sample);
    }
  }

  void add_labelled(JfrType type, JfrFields fields) { chunk_.add_event(type, fields.append(present_labels_)); }

  void add_spans() {
    for (const recording::Span& span : profile_.spans) {
      if (span.is_task || span.is_short || !span.has_ended) continue;
      present_labels_ = labels_.fields_of(span.labels, Event::cpu);
      JfrFields fields;
      fields.number(span.begin_ns).number(span.duration_ns).number(constants_.thread({.thread = span.thread}));
      add_labelled(JfrType::span, fields.text(word(span.name)).number(span.weight));
    }
  }

  // `place` has the thread and the stack.
  void add_events(const JfrFields& place, const View& view, const ViewSample& sample) {
    const Sample& origin = profile_.samples[sample.origin];
    JfrFields fields;
    // A wait is recorded when it ends.
    fields.number(origin.time_ns - (origin.event == Event::lock ? std::min(origin.amount, origin.time_ns) : 0));
    if (origin.event == Event::lock) fields.number(origin.amount);
    fields.append(place);
    switch (origin.event) {
      case Event::cpu:
        return add_executions(place, sample);
      case Event::deopt:
        return add_deopt(fields, *deopts_.at(sample.origin));
      case Event::wall:
        return add_wall_pieces(place, sample);
      case Event::alloc:
        fields.number(constants_.label_class(origin)).number(origin.amount);
        add_labelled(JfrType::allocation_sample, fields);
        if (origin.life != Life::live && origin.life != Life::unexamined) return;
        return add_labelled(JfrType::live_object, fields.number(origin.life == Life::live ? 1 : 0));
      case Event::lock:
        fields.number(constants_.label_class(origin));
        if (!is_parking(view, sample.stack)) {
          return add_labelled(JfrType::monitor_enter, fields.number(0).number(0));
        }
        return add_labelled(JfrType::thread_park, fields.number(kJfrNoTime).number(kJfrNoTime).number(0));
      case Event::nativemem:
        fields.text(word(profile_.leaf_of(origin)));
        fields.text(std::array{"not tracked", "not freed", "freed", "not freed"}[static_cast<size_t>(origin.life)]);
        return add_labelled(JfrType::native_allocation, fields.number(origin.amount));
      default:
        // An event with no type of its own is written as time or as a counter, with its name.
        fields.text(profile_.run.events.name_of(origin.event));
        if (kind_of(origin.event).unit == "ns") {
          return add_labelled(JfrType::time_sample, fields.text(word(profile_.leaf_of(origin))).number(origin.amount));
        }
        return add_labelled(JfrType::perf_sample, fields.number(origin.amount));
    }
  }

  // Each is in the middle of its part of the sample's duration.
  void add_executions(const JfrFields& place, const ViewSample& sample) {
    counts_carried_ += sample.count;
    const uint64_t events = counts_carried_ / counts_per_event_;
    counts_carried_ %= counts_per_event_;
    for (uint64_t left = events; left > 0; --left) {
      JfrFields fields;
      fields.number(sample.time_ns - recording::fraction_of(sample.duration_ns, 2 * left - 1, 2 * events))
          .append(place);
      add_labelled(JfrType::execution_sample, fields.number(runnable_));
    }
  }

  void add_wall_pieces(const JfrFields& place, const ViewSample& sample) {
    const Sample& origin = profile_.samples[sample.origin];
    const std::string state = word(profile_.leaf_of(origin));
    const uint64_t step = sample.duration_ns == 0 ? origin.count : intervals_per_piece_;
    for (uint64_t first = 0; first < origin.count; first += step) {
      const uint64_t end = std::min<uint64_t>(first + step, origin.count);
      const auto part = [&](uint64_t whole) {
        return recording::fraction_of(whole, end, origin.count) - recording::fraction_of(whole, first, origin.count);
      };
      JfrFields fields;
      fields.number(sample.time_ns - sample.duration_ns +
                    recording::fraction_of(sample.duration_ns, first, origin.count));
      fields.number(part(sample.duration_ns)).append(place).text(state).number(end - first).number(part(origin.amount));
      add_labelled(JfrType::wall_sample, fields);
    }
  }

  void add_deopt(JfrFields& fields, const recording::Deopt& event) {
    const Line& place = profile_.locations[event.site].lines.front();
    const Frame& frame = profile_.frame_of(place);
    fields.number(event.compile_id).number(constants_.word(JfrType::compiler, frame.tier == Tier::c2 ? "c2" : "c1"));
    fields.number(constants_.method(profile_.function_of(place), FrameKind::c2));
    fields.number(jfr_line(frame.line)).number(static_cast<uint32_t>(place.bci));
    if (event.kind != DeoptKind::trap) {
      fields.text(kind_name(event.kind)).text(word(event.reason)).text(word(event.detail));
      return add_labelled(JfrType::trapless_deopt, fields);
    }
    fields.number(0).number(constants_.word(JfrType::deopt_reason, word(event.reason)));
    add_labelled(JfrType::deoptimization, fields.number(constants_.word(JfrType::deopt_action, word(event.detail))));
  }

  std::string word(uint32_t index) const { return printable(profile_.labels.text(index)); }

  const Profile& profile_;
  const ViewOptions& options_;
  JfrChunk chunk_;
  JfrConstants constants_;
  JfrLabels labels_{profile_};
  JfrFields present_labels_;                                      // of the sample whose events are being written
  std::unordered_map<uint32_t, const recording::Deopt*> deopts_;  // by sample
  const uint32_t runnable_ = constants_.word(JfrType::thread_state, "STATE_RUNNABLE");
  uint64_t samples_per_event_ = 1;
  uint64_t counts_per_event_ = 1;
  uint64_t counts_carried_ = 0;
  uint64_t intervals_per_piece_ = 1;
};

}  // namespace

bool write_jfr(const Request& request, const TextSink& sink) {
  return sink(JfrWriter(request.profile, request.options).write());
}

}  // namespace hotseam::output
