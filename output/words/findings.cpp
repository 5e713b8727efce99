#include "output/words/findings.hpp"

#include <fmt/core.h>

#include "analysis/activity/attribution.hpp"
#include "base/figures.hpp"
#include "base/file.hpp"
#include "output/words/deopts.hpp"
#include "output/words/jit.hpp"
#include "output/words/spans.hpp"
#include "profile/names.hpp"

namespace hotseam::output {
namespace {

std::string brief_name(const Function& function) {
  return function_name(function, {.simple = true});
}

std::string position_of(const deopt::Place& place) {
  return fmt::format("{}:{}", place.file.empty() ? "unknown" : base_name(place.file), place.line);
}

// ", at Shop.java:31" or ", with 12.0% at Shop.java:31", or empty.
template <class Format>
std::string at_line(const findings::HotFunction& hot, Format format) {
  if (hot.place.line == 0) return "";
  const std::string part = format(hot.at_line);
  return (part == format(hot.count) ? ", at " : ", with " + part + " at ") + position_of(hot.place);
}

// ", mostly parked, in LockSupport.park", or empty.
std::string circumstances(const findings::HotFunction& hot, Event event) {
  std::string label = hot.label ? brief_name(*hot.label) : "";
  if (label.starts_with('[') && label.ends_with(']')) label = label.substr(1, label.size() - 2);
  std::string text = label.empty() ? "" : fmt::format(", mostly {}{}", kind_of(event).leaf.preposition, label);
  if (hot.callee) text += (text.empty() ? ", mostly in " : ", in ") + brief_name(*hot.callee);
  return text;
}

class FindingWords {
 public:
  explicit FindingWords(const findings::Findings& found) : found_(found) {}

  WordedFinding operator()(const findings::HotFunction& hot) const {
    std::string text =
        fmt::format("{} {} {}", brief_name(hot.place.method), found_.measure.claim.verb, of_whole(hot.count));
    const Measure& measure = found_.measure;
    // A large share of next to nothing is no cause for alarm.
    if (measure.is_by_amount) text += " (" + measure.format_amount(hot.count) + ")";
    text += at_line(hot, [&](uint64_t count) { return format_share(count, found_.whole); });
    return {.kind = "function", .sentence = text + circumstances(hot, found_.measure.event), .place = hot.place};
  }

  WordedFinding operator()(const findings::Collection& gc) const {
    std::string text = gc.count == 0 ? "GC" : fmt::format("GC {} {}", found_.measure.claim.verb, of_whole(gc.count));
    if (gc.phase) text += fmt::format(", mostly for {}", activity::gc_phase_names()[*gc.phase].text);
    if (gc.paused_ns == 0) return {.kind = "gc", .sentence = text};
    text +=
        fmt::format("{} stops the application for {}", gc.count == 0 ? "" : ", and", format_fine_time(gc.paused_ns));
    // Merged recordings may have paused side by side.
    if (gc.paused_ns <= found_.duration_ns)
      text += " (" + format_share(gc.paused_ns, found_.duration_ns) + " of the run)";
    return {.kind = "gc", .sentence = text + ", at most " + format_fine_time(gc.longest_pause_ns) + " at a time"};
  }

  WordedFinding operator()(const findings::Compilation& jit) const {
    std::string text = fmt::format("JIT compilation {} {}", found_.measure.claim.verb, of_whole(jit.count));
    if (jit.costliest) {
      text += fmt::format("; the costliest method to compile is {} ({})", brief_name(*jit.costliest),
                          format_share(jit.of_costliest, found_.whole));
    }
    return {.kind = "jit", .sentence = text};
  }

  WordedFinding operator()(const findings::Storms& storms) const {
    const bool is_one = storms.count == 1;
    std::string text = is_one ? "A deoptimization storm" : format_count(storms.count, "deoptimization storm");
    if (storms.cost_ns != 0) {
      text += fmt::format(" {} {} of CPU time", is_one ? "costs" : "cost", format_time(storms.cost_ns));
    } else {
      text += is_one ? " throws compiled code away" : " throw compiled code away";
    }
    if (!storms.worst) return {.kind = "storm", .sentence = text};
    text += (is_one ? ": " : "; in the worst, ") + describe_storm(storms.site, *storms.worst, {.simple = true});
    if (storms.culprit) text += ", because of " + place_label(*storms.culprit, {.simple = true});
    return {.kind = "storm", .sentence = text, .place = storms.culprit.value_or(storms.site.scopes.front())};
  }

  WordedFinding operator()(const findings::Contention& contention) const {
    const findings::HotFunction& waiter = contention.waiter;
    const std::string text = fmt::format("Threads wait {} in all{} in {}{}", format_fine_time(waiter.count),
                                         waiter.label ? "" : " for locks", brief_name(waiter.place.method),
                                         at_line(waiter, format_fine_time));
    return {.kind = "lock", .sentence = text + circumstances(waiter, Event::lock), .place = waiter.place};
  }

  WordedFinding operator()(const spans::Explanation& slow) const {
    const spans::Cause& first = slow.causes.front();
    const std::string culprit = describe_culprit(first);
    const std::string text =
        fmt::format("Slow calls of {} take {} longer than typical ones: {} {}{}", slow.name,
                    format_fine_time(static_cast<uint64_t>(slow.all.excess_ns())), describe_share(first),
                    describe_cause(first, slow), culprit.empty() ? "" : "; " + culprit);
    return {.kind = "span", .sentence = text, .place = own_place(first.at), .span = slow.name};
  }

  WordedFinding operator()(const spans::Deadlock& deadlock) const {
    std::string text = fmt::format("{} are deadlocked for {}", format_count(deadlock.members.size(), "thread"),
                                   format_time(deadlock.last_ns - deadlock.first_ns));
    for (const spans::Deadlock::Member& member : deadlock.members) {
      text += (&member == &deadlock.members.front() ? ": " : "; ") + describe_member(member);
    }
    return {.kind = "deadlock", .sentence = text, .place = own_place(deadlock.members.front().at)};
  }

  WordedFinding operator()(const jit::Call& call) const {
    constexpr size_t kMostReceivers = 3;
    const deopt::Place& at = call.at();
    const uint64_t own = call.samples - call.overhead;
    const std::string receivers = describe_receivers(call, kMostReceivers);
    const std::string text =
        fmt::format("Calling {} from {} takes {}{}; it is not inlined (inferred: {}{})", brief_name(call.callee),
                    place_label(at, {.simple = true}), of_running(call.overhead),
                    own == 0 ? "" : ", and its own code " + format_share(own, found_.running_samples) + " more",
                    describe_note(call.note), receivers.empty() ? "" : "; " + receivers);
    return {.kind = "call", .sentence = text, .place = at};
  }

  WordedFinding operator()(const findings::SlowMethods& slow) const {
    const jit::SlowMethod& worst = slow.worst;
    const bool is_one = slow.count == 1;
    const std::string text =
        fmt::format("{}{} {} {}, for {}: {}", brief_name(worst.place.method),
                    is_one ? "" : " and " + format_count(slow.count - 1, "other method"), is_one ? "stays" : "stay",
                    describe_tiers(worst), of_running(slow.samples), describe_note(worst.note));
    return {.kind = "uncompiled", .sentence = text, .place = worst.place};
  }

 private:
  std::string of_running(uint64_t samples) const {
    return fmt::format("{} of {}", format_share(samples, found_.running_samples), found_.measure.claim.whole);
  }

  std::string of_whole(uint64_t count) const {
    return fmt::format("{} of {}", format_share(count, found_.whole),
                       found_.idle != 0 ? "the working threads' time" : found_.measure.claim.whole);
  }

  const findings::Findings& found_;
};

}  // namespace

std::vector<WordedFinding> word_findings(const findings::Findings& found) {
  std::vector<WordedFinding> all;
  for (const findings::Finding& finding : found.ranked) {
    WordedFinding& worded = all.emplace_back(std::visit(FindingWords(found), finding.what));
    worded.share = finding.share;
    worded.sentence += '.';
  }
  return all;
}

std::string describe_idle(const Measure& measure, uint64_t idle, uint64_t working) {
  if (idle == 0) return "";
  return fmt::format("Idle threads and hotseam's own have {} of all the time ({})", format_share(idle, idle + working),
                     measure.format_amount(measure.amount(idle, true)));
}

}  // namespace hotseam::output
