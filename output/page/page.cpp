// Writes the PageData of viewer/data.js.
#include "output/page/embedded.hpp"

#include <malloc.h>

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

// The result has an entry for each thread, with no stack.
Selection count_by_thread(const View& view, const std::vector<bool>& selected) {
  Selection selection;
  std::vector<uint64_t> counts(view.threads.size());
  for (size_t i = 0; i < selected.size(); ++i) {
    const ViewSample sample = view.samples[i];
    (selected[i] ? selection.count : selection.left_out) += sample.count;
    if (selected[i]) counts[sample.thread] += sample.count;
  }
  for (uint32_t thread = 0; thread < counts.size(); ++thread) {
    if (counts[thread] != 0) selection.entries.push_back({.thread = thread, .count = counts[thread]});
  }
  return selection;
}

// Leaves the view only the selected samples, and not too many threads.
void keep_selected(View& view, const std::vector<bool>& selected, Selection& selection) {
  size_t index = 0;
  view.samples.erase_if([&](const ViewSample& /*sample*/) { return !selected[index++]; });
  fold_virtual_threads(view, selection, kMostVirtualThreads);
  std::vector<bool> is_apart(view.threads.size());
  for (const Selection::Entry& entry : selection.entries) is_apart[entry.thread] = true;
  view.samples.change_each([&](ViewSample& sample) {
    if (!is_apart[sample.thread]) sample.thread = view.threads.size() - 1;
  });
}

class PageWriter {
 public:
  PageWriter(const Profile& profile, const ViewOptions& options, source::SourceFinder* finder, const TextSink& sink)
      : profile_(profile),
        options_(options),
        sink_(sink),
        analyses_(std::async([&profile] {
          return Analyses{deopt::analyze(profile),
                          jit::analyze(profile, std::max(page::kCallsInPage, findings::kCallsConsidered))};
        })),
        // The lines around a frame's own may belong to a function that was filtered out.
        sources_(finder, options.has_patterns() ? 0 : kSourceContext),
        tick_ns_(tick_for(profile.run.duration_ns)),
        end_ns_(profile.run.duration_ns) {}

  bool write() && {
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
    return has_head_ && page::write_for_script_element(data, sink_) && sink_(kPageAfterData);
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

  // The first event's links stand apart, so that the page can decode them while it reads the rest.
  bool write_head(const Json& links) const {
    constexpr std::string_view kLinksPlace = "@LINKS@";
    const size_t links_at = kPageBeforeData.find(kLinksPlace);
    return sink_(kPageBeforeData.substr(0, links_at)) && page::write_for_script_element(links, sink_) &&
           sink_(kPageBeforeData.substr(links_at + kLinksPlace.size()));
  }

  Json event_json(const ViewOptions& options) {
    View view = build_view(profile_, options, Format::html);
    // Growing tables have left holes in the heap, and the most memory is needed from here on.
    malloc_trim(0);
    page::join_steady_samples(profile_, view, tick_ns_);
    const std::shared_future<page::WorkTable> works = std::async([&view] { return page::WorkTable(view); });
    const std::shared_future<findings::Findings> finding = std::async([&, works, analyses = analyses_] {
      const activity::Attributor* attributor = works.get().attributor();
      return findings::find(profile_, view, select_samples(view, options), options, analyses.get().deopts,
                            {&analyses.get().choices, attributor});
    });
    const std::vector<bool> selected = selected_samples(view, options);
    Selection selection = count_by_thread(view, selected);
    if (options.has_patterns() || view.threads.size() > kMostVirtualThreads) {
      finding.wait();  // it reads the whole view
      keep_selected(view, selected, selection);
    }
    page::StackEncoder encoder(view, view.samples, options, &sources_);
    // After the findings, since both at once would need more memory and gain no time.
    std::future<Json> frames = std::async([&encoder, finding] {
      finding.wait();
      return encoder.frames_json();
    });
    page::StackEncoder::Links links = encoder.links();
    if (options.event == options_.event && options.live == options_.live)
      has_head_ = write_head(std::exchange(links.json, Json::object()));
    const bool has_durations = std::ranges::any_of(view.samples, &ViewSample::duration_ns);
    const page::SampleOrder order(view.samples, std::move(links.of_samples));
    page::EncodedSamples samples = page::encode_samples(
        order, {thread_numbers(view, selection), encoder.frame_numbers(), works.get(), tick_ns_, has_durations});
    for (const ViewSample& sample : view.samples) end_ns_ = std::max(end_ns_, sample.time_ns);
    Json overview = page::overview_json(overview_of(summarize(profile_, options, selection), options));
    Json frames_json = frames.get();  // it uses the sources
    const findings::Findings& found = finding.get();
    Json event = page::joined(
        std::move(overview),
        Json{{"id", view_id(profile_, options)},
             {"measure", page::measure_json(view.measure)},
             {"findings", json_array(word_findings(found), [&](const auto& each) { return finding_json(each); })},
             {"works", works.get().json()},
             {"hasIdleAndWorking", found.idle != 0},
             {"hasDurations", has_durations},
             {"tick", tick_ns_ / kMicrosecond},
             {"sampleCount", view.samples.size()}},
        std::move(frames_json), std::move(links.json),
        page::object_of({{"samples", std::move(samples.samples)},
                         {"compileTasks", std::move(samples.compile_tasks)},
                         {"contexts", spans_.encode_contexts(order, options.event)}}));
    if (options.event == Event::deopt)
      deopts_ = page::deopts_json(profile_, analyses_.get().deopts, order, options, sources_);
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
  const TextSink& sink_;
  std::shared_future<Analyses> analyses_;  // they are made while the first view is
  page::SourceTable sources_;
  page::SpanTable spans_{profile_};

  uint64_t tick_ns_;
  uint64_t end_ns_;
  Interner<ThreadKey> threads_;
  Json deopts_;
  bool has_head_ = false;
};

}  // namespace

// One HTML file that needs nothing else. It holds every event, and opens on the one that is asked for.
bool write_html(const Request& request, const TextSink& sink) {
  return PageWriter(request.profile, request.options, request.sources, sink).write();
}

}  // namespace hotseam::output
