#include <algorithm>
#include <unordered_map>

#include "analysis/deopt/incidents.hpp"

namespace hotseam::output::deopt {
namespace {

using recording::kNoSite;
using recording::Recording;

int speed_of(Tier tier) {
  if (tier == Tier::interpreted) return 0;
  return tier < Tier::c2 ? 1 : 2;
}

// From this time on, a method's samples are this site's.
struct Period {
  uint64_t start_ns = 0;
  uint32_t site = 0;
  int lost_speed = 0;  // of the best code that has been deoptimized so far
};

class Periods {
 public:
  Periods(const Recording& recording, const std::vector<Incident>& incidents) {
    for (const Incident& incident : incidents) {
      std::vector<Period>& periods = by_method_[incident.method];
      const int speed = speed_of(recording.sites[incident.deopt->site].tier);
      periods.push_back(
          {incident.time_ns, incident.site, std::max(speed, periods.empty() ? 0 : periods.back().lost_speed)});
    }
  }

  const Period* at(uint32_t method, uint64_t time_ns) const {
    const auto found = by_method_.find(method);
    if (found == by_method_.end()) return nullptr;
    const auto next = std::upper_bound(found->second.begin(), found->second.end(), time_ns,
                                       [](uint64_t time, const Period& period) { return time < period.start_ns; });
    return next == found->second.begin() ? nullptr : &*(next - 1);
  }

 private:
  std::unordered_map<uint32_t, std::vector<Period>> by_method_;
};

// Which site a thread was deoptimizing for. The stack cannot tell, since the frame is gone for part of that time.
class Handlings {
 public:
  Handlings(const Recording& recording, const std::vector<Incident>& incidents) : by_thread_(recording.threads.size()) {
    const auto add = [&](const recording::Deopt& deopt, uint32_t site) {
      const recording::Sample& sample = recording.samples[deopt.sample];
      if (deopt.kind != DeoptKind::invalidated) by_thread_[sample.thread].emplace_back(sample.time_ns, site);
    };
    for (const Incident& incident : incidents) {
      add(*incident.deopt, incident.site);
      for (const recording::Deopt* frame : incident.frames) add(*frame, incident.site);
    }
    for (const recording::Deopt& deopt : recording.deopts) {
      if (deopt.kind == DeoptKind::routine) add(deopt, kNoSite);
    }
    for (auto& events : by_thread_) std::sort(events.begin(), events.end());
  }

  // That of the thread's nearest event, or kNoSite.
  uint32_t site_of(const recording::Sample& sample) const {
    const auto& events = by_thread_[sample.thread];
    if (events.empty()) return kNoSite;
    const auto next = std::lower_bound(events.begin(), events.end(), std::pair(sample.time_ns, uint32_t{0}));
    if (next == events.begin()) return next->second;
    const auto last = next - 1;
    return next == events.end() || sample.time_ns - last->first <= next->first - sample.time_ns ? last->second
                                                                                                : next->second;
  }

 private:
  std::vector<std::vector<std::pair<uint64_t, uint32_t>>> by_thread_;
};

bool is_deoptimizer(const recording::Site& site) {
  return site.name == "UncommonTrapBlob" || site.name == "DeoptimizationBlob";
}

// By stack: its innermost site that is Java code or one of the JVM's two stubs for deoptimization.
std::vector<uint32_t> running_sites(const Recording& recording) {
  std::vector<uint32_t> sites(recording.stacks.size(), kNoSite);
  for (size_t node = 1; node < sites.size(); ++node) {
    const auto [parent, site] = recording.stacks[node];
    sites[node] = recording.sites[site].kind == recording::Site::Kind::java || is_deoptimizer(recording.sites[site])
                      ? site
                      : sites[parent];
  }
  return sites;
}

}  // namespace

void charge_costs(const Recording& recording, const std::vector<uint32_t>& distinct,
                  const std::vector<Incident>& incidents, std::vector<Site>& sites) {
  const Periods periods(recording, incidents);
  const Handlings handlings(recording, incidents);
  const std::vector<uint32_t> running = running_sites(recording);
  for (const recording::Sample& sample : recording.samples) {
    const bool is_compiling = sample.compiling != kNoSite;
    const uint32_t site = is_compiling ? sample.compiling : running[sample.stack];
    if (sample.event != Event::cpu || site == kNoSite) continue;
    const recording::Site& code = recording.sites[site];
    const uint64_t time_ns = sample.count * recording.interval_ns;
    if (is_deoptimizer(code)) {
      if (const uint32_t cause = handlings.site_of(sample); cause != kNoSite) sites[cause].cost.deoptimizing += time_ns;
      continue;
    }
    const Period* period = periods.at(distinct[code.frames.back().method], sample.time_ns);
    if (period == nullptr) continue;
    Cost& cost = sites[period->site].cost;
    // A method that lost only C1's code would have gone to C2 anyway.
    if (is_compiling && speed_of(code.tier) <= period->lost_speed) cost.compiling += time_ns;
    if (!is_compiling && speed_of(code.tier) < period->lost_speed) cost.slower_tiers += time_ns;
  }
}

}  // namespace hotseam::output::deopt
