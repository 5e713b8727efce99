#include <algorithm>
#include <set>

#include "analysis/deopt/incidents.hpp"

namespace hotseam::deopt {
namespace {

// In warm-up a method fails often too, but each time at a new site, since the JVM learns from every failure.
struct MethodHistory {
  std::set<uint32_t> compilations;
  std::set<uint32_t> sites;
  uint64_t repeats = 0;
  uint64_t first_ns = 0;
  uint64_t last_ns = 0;

  void add(const Incident& incident) {
    if (compilations.empty()) first_ns = incident.time_ns;
    const bool is_new_site = sites.insert(incident.site).second;
    if (!compilations.insert(incident.deopt->compile_id).second) return;
    last_ns = incident.time_ns;
    if (!is_new_site) ++repeats;
  }
};

Storm recompilation_storm(const MethodHistory& history, const std::vector<Site>& sites) {
  Storm storm{Storm::Kind::recompilation, *history.sites.begin(), history.compilations.size(), history.first_ns,
              history.last_ns};
  for (const uint32_t site : history.sites) {
    if (sites[site].compilations > sites[storm.site].compilations) storm.site = site;
    storm.cost += sites[site].cost;
  }
  return storm;
}

}  // namespace

std::vector<Storm> find_storms(const Profile& profile, const std::vector<Incident>& incidents,
                               const std::vector<Site>& sites) {
  // Ten JVMs that each compile a method twice have had no storm.
  const uint64_t stride = profile.run.compile_id_stride;
  std::map<std::pair<uint32_t, uint64_t>, MethodHistory> methods;  // by method and process
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> traps;         // by site and compile id
  std::vector<Storm> storms;
  std::vector<bool> is_trap_storm(sites.size());
  for (const Incident& incident : incidents) {
    methods[{incident.method, stride == 0 ? 0 : incident.deopt->compile_id / stride}].add(incident);
    // Any other trap fires once in each frame that is running, which may be thousands, and then never again.
    if (!may_keep_code(profile, *incident.deopt) || is_trap_storm[incident.site]) continue;
    if (++traps[{incident.site, incident.deopt->compile_id}] < kStormTraps) continue;
    is_trap_storm[incident.site] = true;
    const Site& site = sites[incident.site];
    storms.push_back({Storm::Kind::repeated_trap, incident.site, site.count, site.first_ns, site.last_ns, site.cost});
  }
  for (const auto& [method, history] : methods) {
    if (history.repeats >= kStormRepeats || history.compilations.size() >= kStormCompilations) {
      storms.push_back(recompilation_storm(history, sites));
    }
  }
  return storms;
}

}  // namespace hotseam::deopt
