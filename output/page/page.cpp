// Writes the PageData of viewer/data.js.
#include "output/page/embedded.hpp"

#include <algorithm>
#include <future>
#include <tuple>
#include <utility>

#include "base/interner.hpp"
#include "base/units.hpp"
#include "output/page/deopts.hpp"
#include "output/page/jit.hpp"
#include "output/page/joining.hpp"
#include "output/page/json.hpp"
#include "output/page/samples.hpp"
#include "output/page/spans.hpp"
#include "output/page/stacks.hpp"
#include "output/page/work.hpp"
#include "output/words/deopts.hpp"
#include "output/words/findings.hpp"
#include "output/words/overview.hpp"
#include "output/writer.hpp"
#include "profile/selection.hpp"
#include "recording/event_totals.hpp"

namespace hotseam::output {
namespace {

using page::put_number;

// Whole files would make a page of javac several times as large.
constexpr uint32_t kSourceContext = 30;

// One for each event that the page can switch to.
std::vector<ViewOptions> views_in_page(const Profile& profile, const ViewOptions& asked) {
  std::vector<ViewOptions> views;
  bool has_asked = false;
  const auto add = [&](Event event, bool live) {
    views.push_back(asked);
    views.back().event = event;
    views.back().live = live;
    has_asked = has_asked || (event == asked.event && live == asked.live);
  };
  for (const recording::EventTotals& totals : recorded_events(profile)) {
    add(totals.event, false);
    if (totals.tracks_live) add(totals.event, true);
  }
  if (std::any_of(profile.deopts.begin(), profile.deopts.end(),
                  [](const recording::Deopt& each) { return each.kind != DeoptKind::routine; })) {
    add(Event::deopt, false);
  }
  if (!has_asked) add(asked.event, asked.live);
  return views;
}

// The unit of the samples' times: far finer than a pixel of the timeline, and a millisecond at most.
uint64_t tick_for(uint64_t duration_ns) {
  constexpr uint64_t kMostTicks = 1'000'000;
  uint64_t tick = kMicrosecond;
  while (tick < kMillisecond && duration_ns / tick > kMostTicks) tick *= 10;
  return tick;
}

std::string view_id(const Profile& profile, const ViewOptions& options) {
  return options.live ? std::string(kind_of(options.event).lifetime.view_id)
                      : profile.run.events.name_of(options.event);
}

// Leaves the profile only the samples that the view selects. The result has an entry for each thread, with no stack.
// If it keeps all and folds no thread, it must not write to the view, which the findings' thread is reading.
Selection keep_selected(View& view, const ViewOptions& options) {
  const std::vector<bool> selected = selected_samples(view, options);
  Selection selection;
  std::vector<uint64_t> counts(view.threads.size());
  size_t kept = 0;
  for (size_t i = 0; i < selected.size(); ++i) {
    const ViewSample& sample = view.samples[i];
    (selected[i] ? selection.count : selection.left_out) += sample.count;
    if (!selected[i]) continue;
    counts[sample.thread] += sample.count;
    if (kept++ != i) view.samples[kept - 1] = sample;
  }
  if (kept != selected.size()) view.samples.resize(kept);
  for (uint32_t thread = 0; thread < counts.size(); ++thread) {
    if (counts[thread] != 0) selection.entries.push_back({.thread = thread, .count = counts[thread]});
  }

  fold_virtual_threads(view, selection, kMostVirtualThreads);
  std::vector<bool> is_apart(view.threads.size());
  for (const Selection::Entry& entry : selection.entries) is_apart[entry.thread] = true;
  for (ViewSample& sample : view.samples) {
    if (!is_apart[sample.thread]) sample.thread = view.threads.size() - 1;
  }
  return selection;
}

class PageWriter {
 public:
  PageWriter(const Profile& profile, const ViewOptions& options, source::SourceFinder* finder)
      : profile_(profile),
        options_(options),
        analyses_(std::async([&profile] {
          return Analyses{deopt::analyze(profile),
                          jit::analyze(profile, std::max(page::kCallsInPage, findings::kCallsConsidered))};
        })),
        // The lines around a frame's own may belong to a function that was filtered out.
        sources_(finder, options.has_patterns() ? 0 : kSourceContext),
        tick_ns_(tick_for(profile.run.duration_ns)),
        end_ns_(profile.run.duration_ns) {}

  bool write(const TextSink& sink) && {
    // The later members have only what the earlier ones have used.
    Json data = page::object_of(
        {{"events",
          json_array(views_in_page(profile_, options_), [&](const ViewOptions& each) { return event_json(each); })},
         {"event", view_id(profile_, options_)},
         {"total", options_.total},
         {"reverse", options_.reverse},
         {"inverted", options_.inverted},
         {"end", end_ns_ / kMicrosecond},
         {"pauses", pauses()},
         {"idle", options_.idle},
         {"compiling", options_.groups_by_compile_task()},
         {"threads", json_array(threads_.values(), thread_json)},
         {"deopts", std::move(deopts_)},
         {"whyNoDeopts", profile_.run.events.has(Event::deopt) ? "" : recording::describe({"no-deopts"})},
         {"spans", spans_.spans_json(analyses_.get().deopts, options_, sources_)},
         {"jit", page::jit_choices_json(analyses_.get().choices, options_, sources_)},
         {"code", page::machine_code_json(profile_, options_, sources_)},
         {"labels", spans_.labels_json()}});
    data = page::joined(std::move(data), sources_.json());
    constexpr std::string_view kLinksPlace = "@LINKS@";
    const size_t links_at = kPageBeforeData.find(kLinksPlace);
    return sink(kPageBeforeData.substr(0, links_at)) && page::write_for_script_element(first_links_, sink) &&
           sink(kPageBeforeData.substr(links_at + kLinksPlace.size())) && page::write_for_script_element(data, sink) &&
           sink(kPageAfterData);
  }

 private:
  struct Analyses {
    deopt::Analysis deopts;
    jit::Analysis choices;
  };
  using ThreadKey = std::tuple<uint32_t, uint64_t, std::string>;

  static Json thread_json(const ThreadKey& thread) {
    const auto& [tid, virtual_id, name] = thread;
    return {{"name", name}, {"tid", tid}, {"virtualId", virtual_id == 0 ? "" : std::to_string(virtual_id)}};
  }

  Json event_json(const ViewOptions& options) {
    View view = build_view(profile_, options, Format::html);
    const page::WorkTable works(view);
    page::join_steady_samples(profile_, view, tick_ns_);
    std::future<findings::Findings> finding = std::async([&, analyses = analyses_] {
      return findings::find(profile_, view, select_samples(view, options), options, analyses.get().deopts,
                            {&analyses.get().choices, works.attributor()});
    });
    // Only then does the selection change the view.
    if (options.has_patterns() || view.threads.size() > kMostVirtualThreads) finding.wait();
    const Selection selection = keep_selected(view, options);
    const bool has_durations = std::ranges::any_of(view.samples, &ViewSample::duration_ns);

    page::StackEncoder encoder(view, view.samples, options, &sources_);
    std::vector<ViewSample> deopts;
    std::future<Json> samples =
        std::async([&, stacks = encoder.take_stack_numbers(), tasks = encoder.task_numbers()]() mutable {
          const page::SampleOrder order(view.samples, std::move(stacks));
          if (options.event == Event::deopt)
            order.for_each([&](const ViewSample& each, uint32_t) { deopts.push_back(each); });
          page::EncodedSamples encoded =
              page::encode_samples(order, {thread_numbers(view, selection), tasks, works, tick_ns_, has_durations});
          return page::object_of({{"samples", std::move(encoded.samples)},
                                  {"compileTasks", std::move(encoded.compile_tasks)},
                                  {"contexts", spans_.encode_contexts(order, options.event)}});
        });
    page::StackEncoder::Encoded stacks = std::move(encoder).encode();
    for (const ViewSample& sample : view.samples) end_ns_ = std::max(end_ns_, sample.time_ns);
    // The first event's links stand apart, so that the page can decode them while it reads the rest.
    if (options.event == options_.event && options.live == options_.live) {
      first_links_ = std::exchange(stacks.links, Json::object());
    }
    Json overview = page::overview_json(overview_of(summarize(profile_, options, selection), options));
    const findings::Findings found = finding.get();
    Json event = page::joined(
        std::move(overview),
        Json{{"id", view_id(profile_, options)},
             {"measure", page::measure_json(view.measure)},
             {"findings", json_array(word_findings(found), [&](const auto& each) { return finding_json(each); })},
             {"works", works.json()},
             {"hasIdleAndWorking", found.idle != 0},
             {"hasDurations", has_durations},
             {"tick", tick_ns_ / kMicrosecond},
             {"sampleCount", view.samples.size()}},
        std::move(stacks.frames), std::move(stacks.links), samples.get());
    if (options.event == Event::deopt)
      deopts_ = page::deopts_json(profile_, analyses_.get().deopts, deopts, options, sources_);
    return event;
  }

  std::vector<uint32_t> thread_numbers(const View& view, const Selection& selection) {
    std::vector<uint32_t> numbers(view.threads.size());
    for (const Selection::Entry& entry : selection.entries) {
      const ViewThread& thread = view.threads[entry.thread];
      numbers[entry.thread] = threads_.intern({thread.tid, thread.virtual_id, thread.name});
    }
    return numbers;
  }

  Json finding_json(const WordedFinding& finding) {
    return {{"kind", finding.kind},
            {"share", finding.share},
            {"text", finding.sentence},
            {"span", finding.span},
            {"place", finding.place ? page::place_json(*finding.place, options_, sources_) : Json()}};
  }

  std::string pauses() const {
    std::string numbers;
    for (const recording::GcPause& pause : profile_.gc_pauses) {
      put_number(numbers, pause.start_ns / kMicrosecond);
      put_number(numbers, pause.duration_ns);
      put_number(numbers, std::min(pause.reaching_ns, pause.duration_ns) * 2 + (pause.collects ? 1 : 0));
    }
    return numbers;
  }

  const Profile& profile_;
  const ViewOptions& options_;
  std::shared_future<Analyses> analyses_;  // they are made while the first view is
  page::SourceTable sources_;
  page::SpanTable spans_{profile_};

  uint64_t tick_ns_;
  uint64_t end_ns_;
  Interner<ThreadKey> threads_;
  Json deopts_;
  Json first_links_;
};

}  // namespace

// One HTML file that needs nothing else. It holds every event, and opens on the one that is asked for.
bool write_html(const Request& request, const TextSink& sink) {
  return PageWriter(request.profile, request.options, request.sources).write(sink);
}

}  // namespace hotseam::output
