#include "analysis/findings/findings.hpp"

#include <algorithm>
#include <map>

#include "analysis/findings/hot_functions.hpp"
#include "analysis/idle.hpp"
#include "analysis/jit/running.hpp"

namespace hotseam::findings {
namespace {

constexpr size_t kUsualFindings = 5;
constexpr size_t kFewestFunctions = 2;
constexpr size_t kMostFunctions = 4;
// GC, the JIT and a lock matter from this share on, and pauses from that share of the run.
constexpr double kNotableShare = 0.05;
constexpr double kNotablePauses = 0.02;
// A call matters if getting to its callee takes this share, and that is more than a few samples.
constexpr double kNotableOverhead = 0.02;
constexpr uint64_t kFewestOverheadSamples = 3;

double ratio(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

class Finder {
 public:
  Finder(const Profile& profile, const View& view, Selection selection, const ViewOptions& options, Known known)
      : profile_(profile), view_(view), selection_(std::move(selection)), options_(options), known_(known) {
    found_.idle = keep_working(view, selection_);
    found_.measure = view.measure;
    found_.whole = selection_.count;
    found_.duration_ns = profile.run.duration_ns;
  }

  Findings find(const deopt::Analysis& deopts) && {
    if (found_.whole != 0) add_costs(deopts);
    // Their names may be among those that patterns leave out.
    if (!options_.has_patterns()) put_first(deopts);
    return std::move(found_);
  }

 private:
  void add_costs(const deopt::Analysis& deopts) {
    const Event event = view_.measure.event;
    if (event == Event::cpu || event == Event::perf || event == Event::wall) split_off_jvm_work();
    if (is_thread_time()) add_pauses();
    const double gc_share = ratio(collection_.count, found_.whole);
    const double pause_share = ratio(collection_.paused_ns, found_.duration_ns);
    if (gc_share >= kNotableShare || pause_share >= kNotablePauses) {
      found_.ranked.push_back({std::min(1.0, std::max(gc_share, pause_share)), collection_});
    }
    add_storms(deopts);
    if (is_thread_time()) add_contention();
    // The analysis is of all stacks, and has names that patterns may leave out.
    if (event != Event::wall && event == jit::running_event(profile_.run) && !options_.has_patterns())
      add_jit_choices();
    add_functions();
    std::ranges::stable_sort(found_.ranked, std::greater(), &Finding::share);
  }

  // These are not measured in the view's unit, and matter more than what is.
  void put_first(const deopt::Analysis& deopts) {
    constexpr size_t kMostOfEach = 2;
    std::vector<Finding> first;
    for (spans::Deadlock& deadlock : spans::find_deadlocks(profile_)) {
      if (first.size() < kMostOfEach) first.push_back({1, std::move(deadlock)});
    }
    const Event event = source_of(view_.measure.event);
    const size_t most = first.size() + kMostOfEach;
    if (event == Event::spans || event == profile_.run.main_event) {
      for (spans::Explanation& each : spans::explain(profile_, deopts)) {
        if (each.all.has_tail && first.size() < most) first.push_back({each.all.excess_share(), std::move(each)});
      }
    }
    found_.ranked.insert(found_.ranked.begin(), first.begin(), first.end());
  }

  // Then waits and the cost of storms are in the same unit as the whole.
  bool is_thread_time() const {
    const Event event = view_.measure.event;
    return view_.measure.unit == "ns" && (event == Event::cpu || event == Event::wall);
  }
  double share_of_time(uint64_t nanoseconds) const {
    return is_thread_time() ? ratio(nanoseconds, view_.measure.amount(found_.whole, true)) : 0;
  }

  // The collector's and the compilers' threads are then no longer in the selection.
  void split_off_jvm_work() {
    std::optional<activity::Attributor> own;
    const activity::Attributor& attributor = known_.attributor != nullptr ? *known_.attributor : own.emplace(view_);
    std::vector<uint64_t> by_phase(activity::gc_phase_names().size());
    Compilation compilation;
    selection_.entries.erase_if([&](const Selection::Entry& entry) {
      const auto [activity, phase] = attributor.of(entry.thread, entry.stack);
      if (activity == activity::Activity::gc) {
        collection_.count += entry.count;
        by_phase[phase] += entry.count;
        return !attributor.has_java(entry.stack);
      }
      if (activity != activity::Activity::jit) return false;
      compilation.count += entry.count;
      return true;
    });
    // The last phase is "other".
    const auto phase = std::max_element(by_phase.begin(), by_phase.end() - 1);
    if (*phase > collection_.count / 2) collection_.phase = phase - by_phase.begin();
    const double share = ratio(compilation.count, found_.whole);
    if (share < kNotableShare) return;
    find_costliest_task(compilation);
    found_.ranked.push_back({share, std::move(compilation)});
  }

  void find_costliest_task(Compilation& compilation) const {
    const std::vector<bool> selected = selected_samples(view_, options_);
    std::vector<uint64_t> by_function(view_.functions.size());
    for (size_t i = 0; i < selected.size(); ++i) {
      const ViewSample& sample = view_.samples[i];
      if (selected[i] && sample.compile_task != kNoFrame)
        by_function[view_.frames[sample.compile_task].function] += sample.count;
    }
    const auto most = std::ranges::max_element(by_function);
    if (*most == 0) return;
    compilation.costliest = view_.functions[most - by_function.begin()];
    compilation.costliest->language = Function::Language::java;
    compilation.of_costliest = *most;
  }

  void add_pauses() {
    for (const recording::GcPause& pause : profile_.gc_pauses) {
      if (!pause.collects) continue;
      collection_.paused_ns += pause.duration_ns;
      collection_.longest_pause_ns = std::max(collection_.longest_pause_ns, pause.duration_ns);
    }
  }

  void add_storms(const deopt::Analysis& deopts) {
    if (deopts.storms.empty()) return;
    Storms storms{.count = deopts.storms.size()};
    // A method's storm of recompilation has the cost of all its sites.
    std::map<Function, uint64_t> by_method;
    for (const deopt::Storm& storm : deopts.storms) {
      uint64_t& cost_ns = by_method[deopts.sites[storm.site].scopes.back().method];
      cost_ns = std::max(cost_ns, storm.cost.total());
    }
    for (const auto& [method, cost_ns] : by_method) storms.cost_ns += cost_ns;
    const deopt::Storm& worst = *std::ranges::max_element(
        deopts.storms, {}, [](const deopt::Storm& storm) { return std::pair(storm.cost.total(), storm.count); });
    if (!options_.has_patterns()) {
      storms.worst = worst;
      storms.site = deopts.sites[worst.site];
      const deopt::Culprit* culprit = deopts.main_culprit(worst.site);
      if (culprit != nullptr && !culprit->frames.empty()) storms.culprit = culprit->frames[culprit->own_frame];
    }
    const double share = view_.measure.event == Event::deopt ? 1 : share_of_time(storms.cost_ns);
    found_.ranked.push_back({share, std::move(storms)});
  }

  void add_contention() {
    if (!profile_.run.events.has(Event::lock)) return;
    ViewOptions options = options_;
    options.event = Event::lock;
    const View waits = build_view(profile_, options);
    const Selection selection = select_samples(waits, options);
    for (HotFunction& waiter : hot_functions(waits, selection.entries, selection.count, 1)) {
      const double share = share_of_time(waiter.count);
      if (share < kNotableShare) continue;
      contended_ = waiter;
      found_.ranked.push_back({share, Contention{std::move(waiter)}});
    }
  }

  void add_jit_choices() {
    constexpr size_t kMostCalls = 2;
    std::optional<jit::Analysis> own;
    const jit::Analysis& all =
        known_.choices != nullptr ? *known_.choices : own.emplace(jit::analyze(profile_, kCallsConsidered));
    found_.running_samples = all.whole;
    std::map<JitReason, SlowMethods> by_reason;
    for (const jit::SlowMethod& method : all.methods) {
      SlowMethods& alike = by_reason.try_emplace(method.note.reason, SlowMethods{method}).first->second;
      ++alike.count;
      alike.samples += method.samples();
    }
    for (auto& [reason, alike] : by_reason) {
      const double share = ratio(alike.samples, all.whole);
      if (share >= kNotableShare && reason != JitReason::unknown) found_.ranked.push_back({share, std::move(alike)});
    }
    std::vector<jit::Call> notable;
    std::ranges::copy_if(all.calls, std::back_inserter(notable), [&](const jit::Call& call) {
      // A callee that runs for long would gain nothing by being inlined.
      const double overhead = ratio(call.overhead, all.whole);
      const bool is_hot = ratio(call.samples, all.whole) >= kNotableShare && overhead >= kNotableOverhead / 4;
      return call.overhead >= kFewestOverheadSamples && (overhead >= kNotableOverhead || is_hot);
    });
    std::ranges::stable_sort(notable, std::greater(), &jit::Call::overhead);
    notable.resize(std::min(notable.size(), kMostCalls));
    for (jit::Call& call : notable) found_.ranked.push_back({ratio(call.overhead, all.whole), std::move(call)});
  }

  void add_functions() {
    const size_t room = kUsualFindings - std::min(kUsualFindings, found_.ranked.size());
    const size_t most = std::clamp(room, kFewestFunctions, kMostFunctions);
    for (HotFunction& hot : hot_functions(view_, selection_.entries, found_.whole, most)) {
      const double share = ratio(hot.count, found_.whole);
      // The finding about the lock says the same, and names the lock.
      const bool is_said = view_.measure.event == Event::wall && contended_ && contended_->place == hot.place &&
                           share_of_time(contended_->count) > share * 3 / 4;
      if (!is_said) found_.ranked.push_back({share, std::move(hot)});
    }
  }

  const Profile& profile_;
  const View& view_;
  Selection selection_;
  const ViewOptions& options_;
  Known known_;
  Collection collection_;
  std::optional<HotFunction> contended_;
  Findings found_;
};

}  // namespace

Findings find(const Profile& profile, const View& view, Selection selection, const ViewOptions& options,
              const deopt::Analysis& deopts, Known known) {
  return Finder(profile, view, std::move(selection), options, known).find(deopts);
}

}  // namespace hotseam::findings
