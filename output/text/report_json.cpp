#include <cmath>

#include "output/text/jit.hpp"
#include "output/text/report.hpp"
#include "output/text/spans.hpp"
#include "output/words/deopt_glossary.hpp"
#include "output/words/deopts.hpp"
#include "output/words/findings.hpp"
#include "output/words/json.hpp"

namespace hotseam::output {
namespace {

Json if_known(bool is_known, Json value) {
  return is_known ? std::move(value) : Json();
}

Json place_json(const deopt::Place& place) {
  return {{"method", place.method.class_name + "." + place.method.name},
          {"signature", place.method.signature},
          {"bci", if_known(place.bci >= 0, place.bci)},
          {"file", if_known(!place.file.empty(), place.file)},
          {"line", if_known(place.line != 0, place.line)}};
}

Json cost_json(const deopt::Cost& cost) {
  return {{"total_ns", cost.total()},
          {"compiling_ns", cost.compiling},
          {"slower_tiers_ns", cost.slower_tiers},
          {"deoptimizing_ns", cost.deoptimizing}};
}

Json site_json(const deopt::Site& site) {
  return {{"kind", kind_name(site.kind)},
          {"reason", site.reason},
          {"compiled_method", place_json(site.scopes.back())["method"]},
          {"scopes", json_array(site.scopes, place_json)},
          {"count", site.count},
          {"frames", site.frames},
          {"compilations", site.compilations},
          {"actions", site.actions},
          {"first_ns", site.first_ns},
          {"last_ns", site.last_ns},
          {"cost", cost_json(site.cost)},
          {"storm", site.leads_storm}};
}

Json method_json(const deopt::Method& method) {
  return {{"method", method.function.class_name + "." + method.function.name},
          {"signature", method.function.signature},
          {"sites", method.sites},
          {"compilations", method.compilations},
          {"cost", cost_json(method.cost)}};
}

Json storm_json(const deopt::Storm& storm) {
  return {{"kind", storm.kind == deopt::Storm::Kind::recompilation ? "recompilation" : "repeated_trap"},
          {"site", storm.site},
          {"count", storm.count},
          {"first_ns", storm.first_ns},
          {"last_ns", storm.last_ns},
          {"cost", cost_json(storm.cost)}};
}

Json culprit_json(const deopt::Culprit& culprit) {
  Json sites = Json::array();
  for (const auto& [site, count] : culprit.count_by_site) sites.push_back({{"site", site}, {"count", count}});
  return {{"cause", culprit.cause},
          {"class", if_known(!culprit.class_name.empty(), culprit.class_name)},
          {"thread", if_known(!culprit.thread.empty(), culprit.thread)},
          {"frames", json_array(culprit.frames, place_json)},
          {"count", culprit.count},
          {"sites", std::move(sites)}};
}

Json reason_json(const deopt::Reason& reason) {
  const auto [meaning, advice] = explain(reason.kind, reason.name);
  return {{"kind", kind_name(reason.kind)}, {"reason", reason.name}, {"count", reason.count}, {"sites", reason.sites},
          {"cost", cost_json(reason.cost)}, {"meaning", meaning},    {"advice", advice}};
}

Json deopts_json(const deopt::Analysis& all) {
  // No counts of 0, which a script would take for an answer.
  if (!all.is_captured) return {{"captured", false}, {"why", recording::describe({"no-deopts"})}};
  return {{"captured", true},
          {"traps", all.counts.traps},
          {"invalidations", all.counts.invalidations},
          {"frames", all.counts.frames},
          {"routine", all.counts.routine},

          {"cost", cost_json(all.cost)},
          {"knows_compile_tasks", all.knows_compile_tasks},
          {"storms", json_array(all.storms, storm_json)},
          {"sites", json_array(all.sites, site_json)},
          {"sites_by_cost", all.by_cost},
          {"methods", json_array(all.methods, method_json)},
          {"culprits", json_array(all.culprits, culprit_json)},
          {"reasons", json_array(all.reasons, reason_json)}};
}

// Costs come from CPU samples, and without those a script would take a cost of 0 for an answer.
Json without_costs(Json deopts) {
  if (!deopts.contains("cost")) return deopts;
  deopts["cost"] = nullptr;
  for (const char* key : {"storms", "sites", "methods", "reasons"}) {
    for (Json& item : deopts[key]) item["cost"] = nullptr;
  }
  return deopts;
}

Json samples_json(uint64_t count, const Measure& measure) {
  return measure.decimals == 0 ? Json(count) : Json(static_cast<double>(count) / std::pow(10, measure.decimals));
}

Json counts_json(std::span<const activity::Name> names, const std::vector<uint64_t>& counts, const Measure& measure) {
  Json json = Json::object();
  for (size_t i = 0; i < names.size(); ++i) json[std::string(names[i].id)] = samples_json(counts[i], measure);
  return json;
}

Json activities_json(const std::optional<activity::Split>& cpu) {
  return cpu ? counts_json(activity::activity_names(), cpu->by_activity, cpu->measure) : Json();
}

Json gc_json(const std::optional<activity::Split>& cpu, const std::optional<PauseTotals>& pauses) {
  Json json{
      {"collector", nullptr}, {"samples", nullptr}, {"phases", nullptr}, {"notes", Json::array()}, {"pauses", nullptr}};
  if (cpu) {
    json["collector"] = if_known(!cpu->collector.empty(), cpu->collector);
    json["samples"] = samples_json(cpu->gc(), cpu->measure);
    json["phases"] = counts_json(activity::gc_phase_names(), cpu->by_phase, cpu->measure);
    json["notes"] = describe_each(cpu->notes);
  }
  if (pauses) {
    json["pauses"] = {{"count", pauses->count},
                      {"total_ns", pauses->total_ns},
                      {"longest_ns", pauses->longest.duration_ns},
                      {"longest_at_ns", if_known(pauses->count != 0, pauses->longest.start_ns)},
                      {"reaching_ns", pauses->reaching_ns},
                      {"gc_ns", pauses->gc_ns},
                      {"other_ns", pauses->other_ns()},
                      {"gc_count", pauses->gc_count}};
  }
  return json;
}

Json events_json(const std::vector<recording::EventTotals>& events, const Measure& cpu_measure) {
  Json json = Json::object();
  for (const recording::EventTotals& totals : events) {
    json[totals.name] = {
        {"unit", kind_of(totals.event).unit},
        {"interval", totals.interval},
        {"samples", samples_json(totals.samples, totals.event == Event::cpu ? cpu_measure : Measure{})},
        {"total", totals.amount},
        {"live_samples", if_known(totals.tracks_live, totals.live_samples)},
        {"live_total", if_known(totals.tracks_live, totals.live_amount)}};
  }
  return json;
}

Json finding_json(const WordedFinding& finding) {
  return {{"kind", finding.kind},
          {"share", finding.share},
          {"text", finding.sentence},
          {"at", finding.place ? Json(place_label(*finding.place)) : Json()}};
}

}  // namespace

std::string write_report_json(const Report& report) {
  Json overview = Json::object();
  const Overview words = overview_of(report);
  for (const Overview::Fact& fact : words.facts) overview[fact.name] = fact.value;
  const Measure measure = report.cpu ? report.cpu->measure : Measure{};
  const Json json{
      {"findings", json_array(word_findings(report.findings), finding_json)},
      {"overview", std::move(overview)},
      {"caveats", words.caveats},
      {"duration_ns", report.summary.run.duration_ns},
      {"interval_ns", report.summary.run.interval_ns()},
      {"cpu_samples", samples_json(report.cpu_samples, measure)},
      {"events", events_json(report.summary.events, measure)},
      {"activities", activities_json(report.cpu)},
      {"gc", gc_json(report.cpu, report.pauses)},
      {"jit", jit_json(report.jit)},
      {"spans", spans_json(report.spans)},
      {"deadlocks", deadlocks_json(report.deadlocks)},
      {"deoptimization", report.cpu ? deopts_json(report.deopts) : without_costs(deopts_json(report.deopts))}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace hotseam::output
