// Writes the PageData of viewer/data.js.
#include "output/page/embedded.hpp"

#include <algorithm>
#include <array>
#include <future>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/interner.hpp"
#include "base/units.hpp"
#include "output/page/deopts.hpp"
#include "output/page/jit.hpp"
#include "output/page/joining.hpp"
#include "output/page/json.hpp"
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

// The browser then sums the samples in one sweep of its memory, several times as fast as in order of time.
void sort_by_stack(std::vector<ViewSample>& samples, std::vector<uint32_t>& stacks) {
  // By counting, which keeps the order of time among the samples of one stack.
  std::vector<uint32_t> next(stacks.empty() ? 0 : std::ranges::max(stacks) + 1);
  for (const uint32_t stack : stacks) ++next[stack];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  std::vector<uint32_t> order(samples.size());
  for (uint32_t i = 0; i < order.size(); ++i) order[next[stacks[i]]++] = i;
  next = std::vector<uint32_t>();
  const auto reorder = [&]<class T>(std::vector<T>& values) {
    std::vector<T> sorted;
    sorted.reserve(order.size());
    for (const uint32_t i : order) sorted.push_back(values[i]);
    values = std::move(sorted);
  };
  reorder(samples);
  reorder(stacks);
}

// The samples have the page's numbers of those frames by now.
std::string encode_compile_tasks(const std::vector<ViewSample>& samples) {
  std::string out;
  size_t next = 0;
  for (size_t i = 0; i < samples.size(); ++i) {
    if (samples[i].compile_task == kNoFrame) continue;
    put_number(out, uint64_t{samples[i].compile_task} * 2 + (i == next ? 0 : 1));
    if (i != next) put_number(out, i - next);
    next = i + 1;
  }
  return out;
}

class PageWriter {
 public:
  PageWriter(const Profile& profile, const ViewOptions& options, source::SourceFinder* finder)
      : profile_(profile),
        options_(options),
        analyses_(std::async([&profile] {
          return Analyses{deopt::analyze(profile), jit::analyze(profile)};
        })),
        // The lines around a frame's own may belong to a function that was filtered out.
        sources_(finder, options.has_patterns() ? 0 : kSourceContext),
        tick_ns_(tick_for(profile.run.duration_ns)),
        end_ns_(profile.run.duration_ns) {}

  bool write(const TextSink& sink) && {
    // The later members have only what the earlier ones have used.
    Json data{{"events", json_array(views_in_page(profile_, options_),
                                    [&](const ViewOptions& each) { return event_json(each); })},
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
              {"labels", spans_.labels_json()}};
    data = page::joined(std::move(data), sources_.json());
    constexpr std::string_view kLinksPlace = "@LINKS@";
    const size_t links_at = kPageBeforeData.find(kLinksPlace);
    std::future<std::string> text = std::async(page::for_script_element, std::cref(data));
    return sink(kPageBeforeData.substr(0, links_at)) && sink(page::for_script_element(first_links_)) &&
           sink(kPageBeforeData.substr(links_at + kLinksPlace.size())) && sink(text.get()) && sink(kPageAfterData);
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
                            &analyses.get().choices);
    });
    // Only then does the selection change the view.
    if (options.has_patterns() || view.threads.size() > kMostVirtualThreads) finding.wait();
    const Selection selection = keep_selected(view, options);
    page::EncodedStacks stacks = page::encode_stacks(view, view.samples, options, &sources_);
    const findings::Findings found = finding.get();
    for (size_t i = 0; i < view.samples.size(); ++i) view.samples[i].compile_task = stacks.compile_tasks[i];
    sort_by_stack(view.samples, stacks.of_sample);
    const bool has_durations = std::any_of(view.samples.begin(), view.samples.end(),
                                           [](const ViewSample& sample) { return sample.duration_ns != 0; });
    std::future<std::string> contexts = std::async([&] { return spans_.encode_contexts(view.samples); });
    // The first event's links stand apart, so that the page can decode them while it reads the rest.
    if (options.event == options_.event && options.live == options_.live) {
      first_links_ = std::exchange(stacks.links, Json::object());
    }
    Json event = page::joined(
        page::overview_json(overview_of(summarize(profile_, options, selection), options)),
        Json{{"id", view_id(profile_, options)},
             {"measure", page::measure_json(view.measure)},
             {"findings", json_array(word_findings(found), [&](const auto& each) { return finding_json(each); })},
             {"works", works.json()},
             {"hasIdleAndWorking", found.idle != 0},
             {"hasDurations", has_durations},
             {"tick", tick_ns_ / kMicrosecond},
             {"sampleCount", view.samples.size()}},
        std::move(stacks.frames), std::move(stacks.links),
        Json{{"samples", encode_samples(view, selection, stacks.of_sample, works, has_durations)},
             {"compileTasks", encode_compile_tasks(view.samples)},
             {"contexts", contexts.get()}});
    if (options.event == Event::deopt)
      deopts_ = page::deopts_json(profile_, analyses_.get().deopts, view.samples, options, sources_);
    return event;
  }

  std::string encode_samples(const View& view, const Selection& selection, const std::vector<uint32_t>& stacks,
                             const page::WorkTable& works, bool has_durations) {
    std::vector<uint32_t> thread_numbers(view.threads.size());
    for (const Selection::Entry& entry : selection.entries) {
      const ViewThread& thread = view.threads[entry.thread];
      thread_numbers[entry.thread] = threads_.intern({thread.tid, thread.virtual_id, thread.name});
    }

    std::string out;
    std::array<uint64_t, 4> last_traits{};
    for (size_t i = 0; i < stacks.size(); ++i) {
      const ViewSample& sample = view.samples[i];
      const uint64_t work = works.work_of(sample);
      const uint64_t ticks = (std::min(sample.duration_ns, sample.time_ns) + tick_ns_ / 2) / tick_ns_;
      const std::array<uint64_t, 4> traits{thread_numbers[sample.thread], sample.count, work, ticks};
      const bool differs = std::exchange(last_traits, traits) != traits || i == 0;
      end_ns_ = std::max(end_ns_, sample.time_ns);
      put_number(out, uint64_t{stacks[i] - (i == 0 ? 0 : stacks[i - 1])} * 2 + (differs ? 1 : 0));
      put_number(out, sample.time_ns / tick_ns_);
      if (!differs) continue;
      put_number(out, thread_numbers[sample.thread]);
      put_number(out, sample.count);
      if (!works.is_empty()) put_number(out, work);
      if (has_durations) put_number(out, ticks);
    }
    return out;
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
