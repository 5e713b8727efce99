#include <fmt/core.h>

#include <algorithm>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/text/activities.hpp"
#include "output/text/jit.hpp"
#include "output/text/report.hpp"
#include "output/text/spans.hpp"
#include "output/text/summary.hpp"
#include "output/words/deopt_glossary.hpp"
#include "output/words/deopts.hpp"
#include "output/words/paragraph.hpp"
#include "profile/names.hpp"

namespace hotseam::output {
namespace {

using deopt::Cost;
using deopt::Culprit;
using deopt::Site;
using deopt::Storm;

constexpr std::string_view kNoCpu = "not known, since the run did not sample CPU time; add the option 'cpu'";

std::string time_or_dash(uint64_t nanoseconds) {
  return nanoseconds == 0 ? "-" : format_time(nanoseconds);
}

std::string explanation(DeoptKind kind, std::string_view reason) {
  const auto [meaning, advice] = explain(kind, reason);
  return fmt::format("{} {}", meaning, advice);
}

// bimorphic_or_optimized_type_check would push every row's method off the screen.
std::string short_reason(const Site& site) {
  return reason_label(site.kind, first_name(site.reason));
}

std::string cpu_section(const Report& report) {
  if (report.cpu && report.cpu->total != 0) return write_split(*report.cpu, false);
  return fmt::format("\nWhere the CPU went\n  It is {}.\n",
                     report.cpu ? "not known, since there are no samples" : kNoCpu);
}

std::string pause_section(const Report& report) {
  const std::string title = "\nPauses\n";
  if (!report.pauses) return title + "  Not known: they were not recorded.\n";
  const PauseTotals& pauses = *report.pauses;
  if (pauses.count == 0) return title + "  None.\n";
  const auto time = [&](uint64_t nanoseconds) {
    // Merged recordings may have paused side by side.
    if (pauses.total_ns > report.summary.run.duration_ns) return format_fine_time(nanoseconds);
    return format_fine_time(nanoseconds) + " (" + format_share(nanoseconds, report.summary.run.duration_ns) +
           " of the time)";
  };
  std::string out =
      title + fmt::format("  Count     {}, of which {} for GC\n  Total     {}\n", format_count(pauses.count),
                          format_count(pauses.gc_count), time(pauses.total_ns));
  for (const auto& [nanoseconds, what] : {std::pair(pauses.reaching_ns, "reaching safepoints"),
                                          {pauses.gc_ns, "collecting"},
                                          {pauses.other_ns(), "in other operations"}}) {
    if (nanoseconds != 0) out += fmt::format("              {} {}\n", time(nanoseconds), what);
  }
  out += fmt::format("  Longest   {}, at {} of the recording\n", format_fine_time(pauses.longest.duration_ns),
                     format_time(pauses.longest.start_ns));
  const bool is_slow_to_stop = pauses.reaching_ns > std::max(pauses.total_ns / 2, report.summary.run.duration_ns / 100);
  if (!is_slow_to_stop) return out;
  return out + paragraph("  ",
                         "Most of that was spent waiting for the last thread to stop. It may be in a long counted "
                         "loop or a large array copy, or have no free core. The event safepoint shows its stack.");
}

class DeoptSection {
 public:
  DeoptSection(const Report& report, size_t rows) : report_(report), all_(report.deopts), rows_(rows) {}

  std::string write() const {
    const std::string title = "\nDeoptimizations\n";
    if (!all_.is_captured) {
      return title + paragraph("  ", fmt::format("Not known: {}.", recording::describe({"no-deopts"})));
    }
    if (all_.sites.empty()) return title + "  None.\n" + routine();
    return title + totals() + routine() + storms() + by_count() + by_cost() + methods() + culprits() + reasons();
  }

 private:
  bool samples_cpu() const { return report_.cpu.has_value(); }

  std::string describe(const Cost& cost) const {
    if (!samples_cpu()) return std::string(kNoCpu);
    if (cost.total() == 0)
      return "less than the samples can show, at one every " + format_duration(report_.summary.run.interval_ns());
    std::string parts;
    for (const auto& [time, what] :
         {std::pair(cost.compiling, "compiling again"), std::pair(cost.slower_tiers, "in slower tiers"),
          std::pair(cost.deoptimizing, "deoptimizing")}) {
      if (time != 0) parts += fmt::format("{}{} {}", parts.empty() ? "" : ", ", format_time(time), what);
    }
    return fmt::format("{} ({} of the CPU time): {}", format_time(cost.total()),
                       format_share(cost.total(), report_.cpu_samples * report_.summary.run.interval_ns()), parts);
  }

  std::string totals() const {
    std::string text = fmt::format("  Events    {}, at {} in {}\n  Cost      {}\n", describe_counts(all_.counts),
                                   format_count(all_.sites.size(), "site"),
                                   format_count(all_.methods.size(), "compiled method"), describe(all_.cost));
    if (samples_cpu() && !all_.knows_compile_tasks)
      text += "            no sample tells what was being compiled, so that cost is missing\n";
    return text + fmt::format("  Storms    {}\n", all_.storms.empty()
                                                      ? "none: no method is stuck in a cycle of deoptimization"
                                                      : format_count(all_.storms.size()));
  }

  std::string routine() const {
    if (all_.counts.routine == 0) return "";
    return fmt::format("  Routine   {} left C1's code for better code, which is normal and counted nowhere else\n",
                       format_count(all_.counts.routine, "frame"));
  }

  std::string rest(size_t size, std::string_view noun) const {
    return size <= rows_ ? "" : fmt::format("  and {}\n", format_count(size - rows_, "more " + std::string(noun)));
  }

  static std::string culprit_lines(const Culprit& culprit, size_t indent) {
    std::string text;
    for (const deopt::Place& frame : culprit.frames)
      text += fmt::format("{:{}}at {}\n", "", indent, place_label(frame));
    return text;
  }

  static std::string culprit_title(const Culprit& culprit) {
    return culprit.cause + (culprit.class_name.empty() ? "" : " of " + culprit.class_name) +
           (culprit.thread.empty() ? "" : ", on thread \"" + culprit.thread + "\"");
  }

  std::string storm_lines(const Storm& storm, const Storm* previous) const {
    const Site& site = all_.sites[storm.site];
    std::string text =
        fmt::format("  {}\n    When     from {} to {} of the recording\n    Cost     {}\n", describe_storm(site, storm),
                    format_time(storm.first_ns), format_time(storm.last_ns), describe(storm.cost));
    text += fmt::format("    Site     {}, {} in {}\n", short_reason(site), format_count(site.count, "time"),
                        format_count(site.compilations, "compilation"));
    for (const deopt::Place& scope : site.scopes) {
      text +=
          fmt::format("{:15}{} {}\n", "", &scope == &site.scopes.front() ? "at" : "inlined into", place_label(scope));
    }
    if (const Culprit* culprit = all_.main_culprit(storm.site)) {
      if (previous != nullptr && all_.main_culprit(previous->site) == culprit) return text + "    Culprit  the same\n";
      text += fmt::format("    Culprit  {}\n{}", culprit_title(*culprit), culprit_lines(*culprit, 15));
    }
    std::string why = explanation(site.kind, site.reason);
    if (storm.kind == Storm::Kind::repeated_trap) {
      why = fmt::format(
          "{} HotSpot keeps this code, so every pass there costs a deoptimization. Move that case into a method of its "
          "own, or look for what made the JVM give up on recompiling this one.",
          explain(site.kind, site.reason).meaning);
    }
    return text + paragraph("    Why      ", why);
  }

  std::string storms() const {
    std::string text;
    for (size_t i = 0; i < std::min(all_.storms.size(), rows_); ++i)
      text += (i == 0 ? "\nStorms\n" : "\n") + storm_lines(all_.storms[i], i == 0 ? nullptr : &all_.storms[i - 1]);
    return text + rest(all_.storms.size(), "storm");
  }

  // With the bytecode, if the line alone does not tell it from another site.
  std::string where(const Site& site) const {
    const deopt::Place& place = site.scopes.front();
    const bool has_twin = std::any_of(all_.sites.begin(), all_.sites.end(), [&](const Site& each) {
      const deopt::Place& other = each.scopes.front();
      return other.line == place.line && other.bci != place.bci && each.reason == site.reason &&
             other.method == place.method;
    });
    return place_label(place) + (has_twin && place.line != 0 ? fmt::format(" bci {}", place.bci) : "");
  }

  // `figures` gives a row's first columns, as wide as `heading`.
  template <class Figures>
  std::string site_table(const std::string& heading, const std::vector<const Site*>& sites, Figures figures) const {
    const size_t shown = std::min(sites.size(), rows_);
    size_t width = 0;
    for (size_t i = 0; i < shown; ++i) width = std::max(width, short_reason(*sites[i]).size());
    std::string text = fmt::format("{}  {:<{}}  where\n", heading, "reason", width);
    for (size_t i = 0; i < shown; ++i) {
      const Site& site = *sites[i];
      text += fmt::format("{}  {:<{}}  {}{}\n", figures(site), short_reason(site), width, where(site),
                          site.leads_storm ? "  STORM" : "");
      if (site.scopes.size() == 1) continue;
      text += fmt::format("{:{}}inlined into {}\n", "", heading.size() + width + 6, place_label(site.scopes.back()));
    }
    return text + rest(sites.size(), "site");
  }

  std::string by_count() const {
    constexpr std::string_view kColumns = "  {:>9}  {:>6}  {:>9}  {:>9}";
    std::vector<const Site*> sites;
    sites.reserve(all_.sites.size());
    for (const Site& site : all_.sites) sites.push_back(&site);
    return fmt::format("\nSites by count{}\n", all_.storms.empty() ? "" : ", storms first") +
           site_table(fmt::format(kColumns, "count", "frames", "cost", "last at"), sites, [&](const Site& site) {
             return fmt::format(kColumns, format_count(site.count), site.frames == 0 ? "-" : format_count(site.frames),
                                time_or_dash(site.cost.total()), format_time(site.last_ns));
           });
  }

  std::string by_cost() const {
    constexpr std::string_view kColumns = "  {:>9}  {:>9}  {:>9}  {:>9}  {:>7}";
    if (all_.by_cost.empty()) return "";
    std::vector<const Site*> sites;
    sites.reserve(all_.by_cost.size());
    for (const uint32_t site : all_.by_cost) sites.push_back(&all_.sites[site]);
    return fmt::format("\nSites by cost, from one sample every {}\n",
                       format_duration(report_.summary.run.interval_ns())) +
           site_table(fmt::format(kColumns, "cost", "compiling", "slower", "deopt", "count"), sites,
                      [&](const Site& site) {
                        return fmt::format(kColumns, format_time(site.cost.total()), time_or_dash(site.cost.compiling),
                                           time_or_dash(site.cost.slower_tiers), time_or_dash(site.cost.deoptimizing),
                                           format_count(site.count));
                      });
  }

  // Only worth its lines if some method's cost is spread over several sites.
  std::string methods() const {
    constexpr std::string_view kRow = "  {:>9}  {:>12}  {:>5}  {}\n";
    const size_t costly = std::count_if(all_.methods.begin(), all_.methods.end(),
                                        [](const deopt::Method& each) { return each.cost.total() != 0; });
    if (costly == all_.by_cost.size()) return "";
    std::string text = "\nCompiled methods by cost\n" + fmt::format(kRow, "cost", "compilations", "sites", "method");
    for (size_t i = 0; i < std::min(costly, rows_); ++i) {
      const deopt::Method& method = all_.methods[i];
      text += fmt::format(kRow, format_time(method.cost.total()), format_count(method.compilations),
                          format_count(method.sites), function_name(method.function, {}));
    }
    return text + rest(costly, "method");
  }

  std::string culprits() const {
    if (all_.culprits.empty()) return "";
    std::string text = "\nCulprits: what invalidated compiled code\n";
    for (size_t i = 0; i < std::min(all_.culprits.size(), rows_); ++i) {
      const Culprit& culprit = all_.culprits[i];
      const size_t others = culprit.count_by_site.size() - 1;
      text += fmt::format("  {:>9}  {}\n{}{:13}invalidated {}{}\n", format_count(culprit.count), culprit_title(culprit),
                          culprit_lines(culprit, 15), "",
                          function_name(all_.sites[culprit.count_by_site.begin()->first].scopes.back().method, {}),
                          others == 0 ? "" : " and " + format_count(others, "other method"));
    }
    return text + rest(all_.culprits.size(), "culprit");
  }

  std::string reasons() const {
    std::string text = "\nReasons\n";
    for (const deopt::Reason& reason : all_.reasons) {
      text += fmt::format("  {:>9}  {}, at {}{}\n", format_count(reason.count), reason_label(reason.kind, reason.name),
                          format_count(reason.sites, "site"),
                          reason.cost.total() == 0 ? "" : ", costing " + format_time(reason.cost.total()));
      text += paragraph(std::string(15, ' '), explanation(reason.kind, reason.name));
    }
    return text;
  }

  const Report& report_;
  const deopt::Analysis& all_;
  size_t rows_;
};

}  // namespace

std::string write_report_text(const Report& report, size_t rows) {
  return write_overview(overview_of(report), &report.findings) + write_deadlocks(report.deadlocks) +
         write_spans(report.spans, rows) + cpu_section(report) + pause_section(report) + write_jit(report.jit, rows) +
         DeoptSection(report, rows).write();
}

}  // namespace hotseam::output
