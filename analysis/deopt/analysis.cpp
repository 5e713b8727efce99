#include "analysis/deopt/analysis.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "analysis/deopt/incidents.hpp"
#include "base/text.hpp"

namespace hotseam::deopt {
namespace {

Site first_sight(const Profile& profile, const Incident& incident) {
  Site site{.kind = incident.deopt->kind, .reason = printable(incident.reason), .first_ns = incident.time_ns};
  for (const Line& frame : profile.locations[incident.deopt->site].lines) {
    site.scopes.push_back(place_of(profile, frame));
  }
  return site;
}

// Also tells each incident its site.
std::vector<Site> group_by_site(const Profile& profile, std::vector<Incident>& incidents) {
  std::vector<Site> sites;
  std::map<std::tuple<uint32_t, uint32_t, int32_t, DeoptKind, std::string_view>, uint32_t> indexes;
  std::set<std::pair<uint32_t, uint32_t>> compilations;
  for (Incident& incident : incidents) {
    const recording::Deopt& deopt = *incident.deopt;
    const Line& innermost = profile.locations[deopt.site].lines.front();
    // Invalidated code is lost whole, whichever loop it was entered at.
    const int32_t bci = deopt.kind == DeoptKind::invalidated ? -1 : innermost.bci;
    const auto [entry, is_new] =
        indexes.try_emplace({incident.method, innermost.method, bci, deopt.kind, incident.reason}, sites.size());
    if (is_new) sites.push_back(first_sight(profile, incident));
    incident.site = entry->second;
    Site& site = sites[incident.site];
    ++site.count;
    site.frames += incident.frames.size();
    site.last_ns = incident.time_ns;
    if (compilations.emplace(incident.site, deopt.compile_id).second) ++site.compilations;
    if (deopt.kind == DeoptKind::trap) ++site.actions[printable(profile.labels.text(deopt.detail))];
  }
  return sites;
}

std::vector<uint32_t> indexes_of(const std::vector<Site>& sites) {
  std::vector<uint32_t> indexes(sites.size());
  std::iota(indexes.begin(), indexes.end(), 0);
  return indexes;
}

// The JDK generates these for method handles. They are deoptimized with their callers, and nobody can edit them.
bool is_lambda_form(const Site& site) {
  return site.scopes.back().method.class_name.starts_with("java/lang/invoke/LambdaForm$");
}

// Puts the sites in their order, and renumbers what refers to them.
void rank_sites(Analysis& analysis, std::vector<Incident>& incidents) {
  std::vector<Site> sites = std::exchange(analysis.sites, {});
  for (const Storm& storm : analysis.storms) sites[storm.site].leads_storm = true;
  const auto weight = [&](uint32_t site) {
    const Site& it = sites[site];
    return std::tuple(it.leads_storm, it.leads_storm && !is_lambda_form(it), it.count, it.cost.total());
  };
  std::vector<uint32_t> order = indexes_of(sites);
  std::stable_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return weight(a) > weight(b); });
  std::vector<uint32_t> ranks(sites.size());
  for (const uint32_t site : order) {
    ranks[site] = analysis.sites.size();
    analysis.sites.push_back(std::move(sites[site]));
  }
  for (Incident& incident : incidents) incident.site = ranks[incident.site];
  for (Storm& storm : analysis.storms) storm.site = ranks[storm.site];
  std::stable_sort(analysis.storms.begin(), analysis.storms.end(),
                   [](const Storm& a, const Storm& b) { return a.site < b.site; });
}

std::vector<uint32_t> sites_of_deopts(const Profile& profile, const std::vector<Incident>& incidents) {
  std::vector<uint32_t> sites(profile.deopts.size());
  for (const Incident& incident : incidents) {
    sites[incident.deopt - profile.deopts.data()] = incident.site;
    for (const recording::Deopt* frame : incident.frames) sites[frame - profile.deopts.data()] = incident.site;
  }
  return sites;
}

std::vector<uint32_t> rank_by_cost(const std::vector<Site>& sites) {
  std::vector<uint32_t> order = indexes_of(sites);
  std::erase_if(order, [&](uint32_t site) { return sites[site].cost.total() == 0; });
  std::stable_sort(order.begin(), order.end(),
                   [&](uint32_t a, uint32_t b) { return sites[a].cost.total() > sites[b].cost.total(); });
  return order;
}

std::vector<Method> group_by_method(const std::vector<Site>& sites, const std::vector<Incident>& incidents) {
  std::vector<Method> methods;
  std::map<uint32_t, size_t> indexes;
  std::set<uint32_t> seen_sites;
  std::set<std::pair<uint32_t, uint32_t>> seen_compilations;
  for (const Incident& incident : incidents) {
    const Site& site = sites[incident.site];
    const auto [entry, is_new] = indexes.try_emplace(incident.method, methods.size());
    Method& method = is_new ? methods.emplace_back(Method{site.scopes.back().method}) : methods[entry->second];
    if (seen_compilations.emplace(incident.method, incident.deopt->compile_id).second) ++method.compilations;
    if (!seen_sites.insert(incident.site).second) continue;
    ++method.sites;
    method.cost += site.cost;
  }
  std::stable_sort(methods.begin(), methods.end(),
                   [](const Method& a, const Method& b) { return a.cost.total() > b.cost.total(); });
  return methods;
}

std::vector<Reason> group_by_reason(const std::vector<Site>& sites) {
  std::vector<Reason> reasons;
  std::map<std::pair<DeoptKind, std::string_view>, size_t> indexes;
  for (const Site& site : sites) {
    const auto [entry, is_new] = indexes.try_emplace({site.kind, site.reason}, reasons.size());
    Reason& reason = is_new ? reasons.emplace_back(Reason{site.kind, site.reason}) : reasons[entry->second];
    reason.count += site.count;
    ++reason.sites;
    reason.cost += site.cost;
  }
  std::stable_sort(reasons.begin(), reasons.end(), [](const Reason& a, const Reason& b) { return a.count > b.count; });
  return reasons;
}

}  // namespace

Place place_of(const Profile& profile, const Line& line) {
  const Frame& frame = profile.frame_of(line);
  return {profile.function_of(line), profile.files[frame.file], line.bci, frame.line};
}

Analysis analyze(const Profile& profile) {
  Analysis analysis{.is_captured = profile.run.events.has(Event::deopt), .counts = count_deopts(profile)};
  analysis.knows_compile_tasks = std::any_of(profile.samples.begin(), profile.samples.end(), [&](const Sample& sample) {
    return profile.compile_task_of(sample) != recording::kNoSite;
  });
  if (profile.deopts.empty()) return analysis;

  std::vector<Incident> incidents = find_incidents(profile);
  analysis.sites = group_by_site(profile, incidents);
  charge_costs(profile, incidents, analysis.sites);
  analysis.storms = find_storms(profile, incidents, analysis.sites);
  rank_sites(analysis, incidents);
  analysis.site_of_span_sample = sites_of_span_samples(profile, incidents);
  analysis.site_of_deopt = sites_of_deopts(profile, incidents);
  analysis.by_cost = rank_by_cost(analysis.sites);
  analysis.culprits = find_culprits(profile, incidents);
  analysis.reasons = group_by_reason(analysis.sites);
  for (const Reason& reason : analysis.reasons) analysis.cost += reason.cost;
  analysis.methods = group_by_method(analysis.sites, incidents);
  return analysis;
}

}  // namespace hotseam::deopt
