#include <algorithm>
#include <unordered_map>

#include "analysis/deopt/incidents.hpp"

namespace hotseam::deopt {
namespace {

using recording::kNoSite;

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
  Periods(const Profile& profile, const std::vector<Incident>& incidents) {
    for (const Incident& incident : incidents) {
      std::vector<Period>& periods = by_method_[incident.method];
      const int speed = speed_of(profile.physical_frame(incident.deopt->site).tier);
      periods.push_back(
          {incident.time_ns, incident.site, std::max(speed, periods.empty() ? 0 : periods.back().lost_speed)});
    }
  }

  bool has(uint32_t method) const { return by_method_.contains(method); }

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
  Handlings(const Profile& profile, const std::vector<Incident>& incidents) : by_thread_(profile.threads.size()) {
    const auto add = [&](const recording::Deopt& deopt, uint32_t site) {
      const Sample& sample = profile.samples[deopt.sample];
      if (deopt.kind != DeoptKind::invalidated) by_thread_[sample.thread].emplace_back(sample.time_ns, site);
    };
    for (const Incident& incident : incidents) {
      add(*incident.deopt, incident.site);
      for (const recording::Deopt* frame : incident.frames) add(*frame, incident.site);
    }
    for (const recording::Deopt& deopt : profile.deopts) {
      if (deopt.kind == DeoptKind::routine) add(deopt, kNoSite);
    }
    for (auto& events : by_thread_) std::sort(events.begin(), events.end());
  }

  // The site of the thread's nearest deoptimization, or kNoSite.
  uint32_t site_of(const Sample& sample) const {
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

bool is_deoptimizer(const Profile& profile, uint32_t location) {
  const Frame& frame = profile.physical_frame(location);
  const std::string& name = profile.functions[frame.function].name;
  return frame.kind == FrameKind::stub && (name == "UncommonTrapBlob" || name == "DeoptimizationBlob");
}

// Finds a stack's innermost location that is Java code or one of the JVM's two stubs for deoptimization.
class RunningLocations {
 public:
  RunningLocations(const Profile& profile, const Periods& periods) : tree_(profile.stacks) {
    for (uint32_t i = 0; i < profile.locations.size(); ++i) {
      const Location& location = profile.locations[i];
      const bool is_stub = location.kind == Location::Kind::other && is_deoptimizer(profile, i);
      const bool is_java = location.kind == Location::Kind::java;
      is_running_.push_back(is_stub || is_java);
      may_be_caused_.push_back(is_stub || (is_java && periods.has(location.lines.back().method)));
    }
  }

  // kNoSite also if its method was never deoptimized.
  uint32_t of(uint32_t stack) const {
    while (stack != StackTree::kRoot && !is_running_[tree_.key(stack)]) stack = tree_.parent(stack);
    return stack != StackTree::kRoot && may_be_caused_[tree_.key(stack)] ? tree_.key(stack) : kNoSite;
  }

 private:
  const StackTree& tree_;
  std::vector<bool> is_running_;  // these two by location
  std::vector<bool> may_be_caused_;
};

// Calls charge(index, site, part of the cost) for each sample of the event that a site has caused.
template <class Charge>
void for_each_caused(const Profile& profile, const std::vector<Incident>& incidents, Event event, Charge charge) {
  const Periods periods(profile, incidents);
  const Handlings handlings(profile, incidents);
  const RunningLocations running(profile, periods);
  for (uint32_t index = 0; index < profile.samples.size(); ++index) {
    const Sample sample = profile.samples[index];
    if (sample.event != event) continue;
    const uint32_t task = profile.compile_task_of(sample);
    const bool is_compiling = task != kNoSite;
    const uint32_t location = is_compiling ? task : running.of(sample.stack);
    if (location == kNoSite) continue;
    const Frame& code = profile.physical_frame(location);
    if (code.kind == FrameKind::stub) {
      if (const uint32_t cause = handlings.site_of(sample); cause != kNoSite) charge(index, cause, &Cost::deoptimizing);
      continue;
    }
    const Period* period = periods.at(profile.locations[location].lines.back().method, sample.time_ns);
    if (period == nullptr) continue;
    // A method that lost only C1's code would have gone to C2 anyway.
    if (is_compiling && speed_of(code.tier) <= period->lost_speed) charge(index, period->site, &Cost::compiling);
    if (!is_compiling && speed_of(code.tier) < period->lost_speed) charge(index, period->site, &Cost::slower_tiers);
  }
}

}  // namespace

void charge_costs(const Profile& profile, const std::vector<Incident>& incidents, std::vector<Site>& sites) {
  for_each_caused(profile, incidents, Event::cpu, [&](uint32_t sample, uint32_t site, uint64_t Cost::*part) {
    sites[site].cost.*part += profile.samples[sample].count * profile.run.interval_ns();
  });
}

std::map<uint32_t, uint32_t> sites_of_span_samples(const Profile& profile, const std::vector<Incident>& incidents) {
  std::map<uint32_t, uint32_t> sites;
  if (profile.spans.empty()) return sites;
  for_each_caused(profile, incidents, Event::spans,
                  [&](uint32_t sample, uint32_t site, auto /*part*/) { sites[sample] = site; });
  return sites;
}

}  // namespace hotseam::deopt
