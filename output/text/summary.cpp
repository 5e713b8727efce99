#include "output/text/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "analysis/activity/split.hpp"
#include "analysis/idle.hpp"
#include "base/figures.hpp"
#include "base/interner.hpp"
#include "output/text/activities.hpp"
#include "output/text/spans.hpp"
#include "output/text/tree.hpp"
#include "output/words/findings.hpp"
#include "output/writer.hpp"
#include "profile/names.hpp"
#include "profile/ownership.hpp"

namespace hotseam::output {
namespace {

constexpr size_t kThreadRows = 12;

// The indexes of the counts that are not zero, the largest first.
std::vector<uint32_t> ranking(const std::vector<uint64_t>& counts) {
  std::vector<uint32_t> order(counts.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](uint32_t index) { return counts[index] == 0; });
  std::stable_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return counts[a] > counts[b]; });
  return order;
}

// Lines have a table of their own, so they never split a function.
ViewOptions without_lines(ViewOptions options) {
  options.lines = false;
  return options;
}

class SummaryWriter {
 public:
  SummaryWriter(const View& view, const Selection& selection, const ViewOptions& options, size_t hot_rows)
      : view_(view),
        selection_(selection),
        options_(options),
        hot_rows_(hot_rows),
        functions_(label_frames(view, without_lines(options))),
        frame_self_(view.frames.size()) {
    for (const Selection::Entry& entry : selection.entries) frame_self_[view.self_frame(entry.stack)] += entry.count;
  }

  std::string kinds() const {
    return table(view_.measure.kinds_title, "kind of code running", self_by_kind(view_, selection_), kKindNames.size(),
                 [](uint32_t kind) { return kKindNames[kind].text; });
  }

  // The label that a stack ends in: a reason, a state, a class or an allocator.
  std::string labels() const {
    const Measure& measure = view_.measure;
    if (measure.labels_title.empty()) return "";
    const auto none = static_cast<uint32_t>(functions_.texts.size());
    std::vector<uint64_t> counts(none + 1);
    for (const Selection::Entry& entry : selection_.entries) {
      const bool has_label = view_.top_frame(entry.stack).kind == FrameKind::label;
      counts[has_label ? functions_.of_frame[view_.stacks.key(entry.stack)] : none] += entry.count;
    }
    return table(measure.labels_title, measure.label_name, counts,
                 measure.event == Event::deopt ? counts.size() : hot_rows_,
                 [&](uint32_t id) { return id == none ? "[not known]" : functions_.texts[id]; });
  }

  std::string threads() const {
    // Collapsed stacks may name none.
    if (view_.threads.size() == 1 && view_.threads[0].tid == 0 && view_.threads[0].name.empty()) return "";
    std::vector<uint64_t> counts(view_.threads.size());
    for (const Selection::Entry& entry : selection_.entries) counts[entry.thread] += entry.count;
    return table("Threads", fmt::format("{:>7}  name", "tid"), counts, options_.threads ? counts.size() : kThreadRows,
                 [&](uint32_t id) {
                   const ViewThread& thread = view_.threads[id];
                   if (thread.virtual_id != 0)
                     return fmt::format("{:>7}  {}", "-", functions_.texts[functions_.of_frame[thread.frame]]);
                   return fmt::format("{:>7}  {}",
                                      thread.tid == 0 && !thread.name.empty() ? "-" : std::to_string(thread.tid),
                                      thread.name);
                 });
  }

  std::string functions() const {
    std::vector<uint64_t> self(functions_.texts.size());
    for (size_t frame = 0; frame < frame_self_.size(); ++frame) self[functions_.of_frame[frame]] += frame_self_[frame];
    const std::vector<uint64_t> total = function_totals();
    return table(view_.measure.functions_title, fmt::format("{:>6}  function", "total"), self, hot_rows_,
                 [&](uint32_t id) {
                   return fmt::format("{:>6}  {}", format_share(total[id], selection_.count), functions_.texts[id]);
                 });
  }

  std::string lines() const {
    uint64_t with_line = 0;
    for (size_t frame = 0; frame < frame_self_.size(); ++frame)
      with_line += view_.frames[frame].line != 0 ? frame_self_[frame] : 0;
    const std::string_view noun = view_.measure.noun();
    return line_table(
        fmt::format("{} ({} of the {} {} a line)", view_.measure.lines_title, format_share(with_line, selection_.count),
                    noun, noun.ends_with('s') ? "have" : "has"),
        frame_self_);
  }

  // Most stacks end in the JDK, a stub or libc, which do not tell who asked for the work. Idle threads are left out.
  std::string charged_lines() const {
    if (view_.measure.event == Event::deopt) return "";
    const Charges charges(view_);
    const Occupations occupations(view_);
    std::vector<uint64_t> by_frame(view_.frames.size());
    uint64_t found = 0;
    for (const Selection::Entry& entry : selection_.entries) {
      const uint32_t charged = charges.charged(entry.stack);
      if (charged == StackTree::kRoot || occupations.of(entry.thread, entry.stack) != Occupation::working) continue;
      const uint32_t frame = view_.stacks.key(charged);
      if (charges.rank_of_frame(frame) != Rank::application || view_.frames[frame].line == 0) continue;
      by_frame[frame] += entry.count;
      found += entry.count;
    }
    if (found == 0) return "";
    return line_table(fmt::format("The application's lines, with what they caused outside it ({} of the {})",
                                  format_share(found, selection_.count), view_.measure.noun()),
                      by_frame, "share");
  }

 private:
  std::string line_table(std::string_view title, const std::vector<uint64_t>& by_frame,
                         std::string_view share_name = "self") const {
    Interner<std::pair<std::string, uint32_t>> places;  // position and function
    std::vector<uint64_t> counts;
    for (size_t frame = 0; frame < by_frame.size(); ++frame) {
      if (by_frame[frame] == 0 || view_.frames[frame].line == 0) continue;
      const uint32_t id = places.intern({source_position(view_, view_.frames[frame]), functions_.of_frame[frame]});
      counts.resize(places.values().size());
      counts[id] += by_frame[frame];
    }
    const std::vector<uint32_t> order = ranking(counts);
    size_t width = 0;
    for (size_t row = 0; row < std::min(order.size(), hot_rows_); ++row) {
      width = std::max(width, places.values()[order[row]].first.size());
    }
    return table(
        title, fmt::format("{:<{}}  function", "line", width), counts, hot_rows_,
        [&](uint32_t id) {
          const auto& [position, function] = places.values()[id];
          return fmt::format("{:<{}}  {}", position, width, functions_.texts[function]);
        },
        share_name);
  }

  // A recursive function counts once in a stack, at its outermost frame.
  std::vector<uint64_t> function_totals() const {
    const StackTree& stacks = view_.stacks;
    std::vector<uint64_t> self(stacks.size());
    for (const Selection::Entry& entry : selection_.entries) self[entry.stack] += entry.count;
    const std::vector<uint64_t> below = stacks.totals(std::move(self));

    std::vector<uint64_t> totals(functions_.texts.size());
    std::vector<uint32_t> open_frames(functions_.texts.size());
    stacks.walk(
        [&](uint32_t node) {
          const uint32_t function = functions_.of_frame[stacks.key(node)];
          if (open_frames[function]++ == 0) totals[function] += below[node];
        },
        [&](uint32_t node) { --open_frames[functions_.of_frame[stacks.key(node)]]; });
    return totals;
  }

  template <class Describe>
  std::string table(std::string_view title, std::string_view heading, const std::vector<uint64_t>& counts,
                    size_t most_rows, Describe describe, std::string_view share_name = "self") const {
    const Measure& measure = view_.measure;
    // A part of 1.0 GiB can be 1023.0 MiB.
    const size_t width =
        std::max<size_t>(measure.is_by_amount ? 10 : 7, measure.format(selection_.count, options_.total).size());
    const auto row = [&](uint64_t count, std::string_view text) {
      return fmt::format("  {:>{}}  {:>6}  {}\n", measure.format(count, options_.total), width,
                         format_share(count, selection_.count), text);
    };
    const std::vector<uint32_t> order = ranking(counts);
    std::string out = fmt::format("\n{}\n", title);
    if (order.empty()) return out;
    out += fmt::format("  {:>{}}  {:>6}  {}\n", measure.amount_name(options_.total), width, share_name, heading);
    uint64_t rest = 0;
    for (size_t rank = 0; rank < order.size(); ++rank) {
      if (rank < most_rows) {
        out += row(counts[order[rank]], describe(order[rank]));
      } else {
        rest += counts[order[rank]];
      }
    }
    return rest == 0 ? out : out + row(rest, "in " + format_count(order.size() - most_rows) + " more");
  }

  const View& view_;
  const Selection& selection_;
  const ViewOptions& options_;
  size_t hot_rows_;
  FrameSpellings functions_;
  std::vector<uint64_t> frame_self_;
};

// A sentence stays on one line, so that grep finds it whole.
std::string write_findings(const findings::Findings& found) {
  if (found.ranked.empty()) return "";
  std::string out = "\nFindings\n";
  size_t rank = 0;
  for (const WordedFinding& finding : word_findings(found)) out += fmt::format("  {}. {}\n", ++rank, finding.sentence);
  if (found.idle != 0)
    out += "  " + describe_idle(found.measure, found.idle, found.whole) + ", and are left out here.\n";
  return out + "\nThe run\n";
}

}  // namespace

std::string write_overview(const Overview& overview, const findings::Findings* found) {
  std::string out = overview.title + "\n" + (found != nullptr ? write_findings(*found) : "");
  size_t width = 9;
  for (const Overview::Fact& fact : overview.facts) width = std::max(width, fact.name.size());
  for (const Overview::Fact& fact : overview.facts) out += fmt::format("  {:<{}} {}\n", fact.name, width, fact.value);
  if (!overview.caveats.empty()) out += "\nCaveats\n";
  for (const std::string& caveat : overview.caveats) out += "  - " + caveat + "\n";
  return out;
}

std::string write_charged_lines(const View& view, const Selection& selection, const ViewOptions& options, size_t rows) {
  return selection.count == 0 ? "" : SummaryWriter(view, selection, options, rows).charged_lines();
}

std::string write_tables(const View& view, const Selection& selection, const ViewOptions& options, size_t hot_rows) {
  if (selection.count == 0) return "";
  const SummaryWriter writer(view, selection, options, hot_rows);
  const std::string split =
      view.measure.event == Event::cpu ? write_split(activity::split_cpu(view, selection), options.total) : "";
  return split + writer.labels() + writer.charged_lines() + writer.kinds() + writer.threads() + writer.functions() +
         writer.lines();
}

bool write_text(const Request& request, const TextSink& sink) {
  const ViewOptions& options = request.options;
  const ShownEvent shown(request, Format::text);
  if (options.wants_tree()) return sink(write_tree(shown.view, shown.selection, options, shown.overview.title));
  const findings::Findings found = findings::find(request.profile, shown.view, shown.selection, options, shown.deopts);
  constexpr size_t kSpanRows = 10;
  const bool is_of_spans = options.event == Event::spans && !options.has_patterns();
  const std::string spans = is_of_spans ? write_spans(spans::explain(request.profile, shown.deopts), kSpanRows) : "";
  return sink(write_overview(shown.overview, &found) + spans + write_tables(shown.view, shown.selection, options));
}

}  // namespace hotseam::output
