#include "output/words/spans.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/figures.hpp"
#include "output/words/deopts.hpp"
#include "profile/names.hpp"
#include "profile/ownership.hpp"

namespace hotseam::output {
namespace {

using spans::Kind;

std::string simple_class(const std::string& name) {
  return function_name(leaf_function(Event::lock, name), {.simple = true});
}

std::string brief_place(const deopt::Place& place) {
  return place_label(place, {.simple = true});
}

// " in Thread.sleep, at Rates.reload (Rates.java:88)", or empty
std::string whereabouts(const spans::CodePath& path, bool names_callee) {
  if (path.empty()) return "";
  const bool has_callee = names_callee && path.own != 0;
  return (has_callee ? " in " + function_name(path.frames[path.own - 1].method, {.simple = true}) : "") + ", at " +
         brief_place(path.frames[path.own]);
}

// Names the innermost frame that fits, from the charged one outwards. Empty if that is the charged one, or none fits.
template <class Fits>
std::string under_first(const spans::CodePath& path, Fits fits) {
  for (size_t index = path.own; index < path.frames.size(); ++index) {
    if (fits(path.frames[index])) return index == path.own ? "" : ", under " + brief_place(path.frames[index]);
  }
  return "";
}

// Libraries count as the application, so the place may lie deep in one. The traced method's line tells which call it
// is.
std::string under_span(const spans::CodePath& path, const std::string& name) {
  return under_first(path,
                     [&](const deopt::Place& frame) { return function_name(frame.method, {.dotted = true}) == name; });
}

// A pool's own code gives the connection back, so this names the first caller from another library.
std::string outer_caller(const spans::CodePath& path) {
  const auto library_of = [](const deopt::Place& place) {
    const std::string_view name = place.method.class_name;
    const size_t slash = name.find('/');
    return slash == std::string_view::npos ? "" : name.substr(0, std::min(name.find('/', slash + 1), name.rfind('/')));
  };
  return under_first(path, [&](const deopt::Place& frame) {
    return library_of(frame) != library_of(path.frames[path.own]) &&
           rank_of_class(frame.method.class_name) == Rank::application;
  });
}

// A method of the lock's own class is most likely the one that took it.
std::string under_lock(const spans::CodePath& path, const std::string& lock_class) {
  return under_first(path, [&](const deopt::Place& frame) { return frame.method.class_name == lock_class; });
}

std::string_view activity_words(Kind kind) {
  constexpr std::array kWords{"running",
                              "waiting",
                              "waiting for I/O",
                              "sleeping",
                              "stopped for GC",
                              "stopped for a safepoint",
                              "running slower code after a deoptimization",
                              "ready to run, but with no core",
                              "blocked"};
  return kWords[static_cast<size_t>(kind)];
}

}  // namespace

std::optional<deopt::Place> own_place(const spans::CodePath& path) {
  return path.empty() ? std::nullopt : std::optional(path.frames[path.own]);
}

std::string describe_durations(const spans::Distribution& all) {
  if (all.count == 0) return "no call ended";
  return fmt::format("{}   p50 {}   p99 {}   max {}", format_count(all.count, "call"), format_fine_time(all.p50_ns),
                     format_fine_time(all.p99_ns), format_fine_time(all.max_ns));
}

std::string describe_tail(const spans::Explanation& explanation) {
  const spans::Distribution& all = explanation.all;
  if (all.count == 0) return "";
  if (!all.has_tail) return "No calls stand out as slow.";
  return fmt::format("{} of {} or more took {} longer than typical ones, by {}:",
                     format_count(all.slow_count, "slow call"), format_fine_time(bucket_start_ns(all.slow_start)),
                     format_fine_time(std::llround(all.excess_ns())), format_count(explanation.slow_samples, "sample"));
}

std::string describe_open(const spans::Explanation& explanation) {
  // Some call is always under way when a recording ends.
  if (explanation.open == 0 || explanation.longest_open_ns <= explanation.all.max_ns) return "";
  return fmt::format("{} had not ended, the oldest after {}.", format_count(explanation.open, "call"),
                     format_fine_time(explanation.longest_open_ns));
}

std::string describe_share(const spans::Cause& cause) {
  return fmt::format("{:.0f}%", 100 * cause.share);
}

std::string describe_cause(const spans::Cause& cause, const spans::Explanation& explanation) {
  if (cause.kind == Kind::unknown) return "unknown: there are too few samples of it, or they do not tell";
  std::string text(activity_words(cause.kind));
  // These stop a thread wherever it happens to be.
  if (cause.kind == Kind::gc || cause.kind == Kind::no_core) return text;
  if (cause.kind == Kind::safepoint) return cause.subject.empty() ? text : text + " for " + cause.subject;
  const bool has_holder = cause.culprit && cause.culprit->role == spans::Culprit::Role::holds;
  const bool names_lock = cause.kind == Kind::lock && !cause.subject.empty() && (has_holder || !cause.is_parked);
  if (names_lock) text += " for the lock " + simple_class(cause.subject);
  return text + whereabouts(cause.at, !names_lock) + under_span(cause.at, explanation.name);
}

std::string describe_culprit(const spans::Cause& cause) {
  using Role = spans::Culprit::Role;
  if (!cause.culprit) return "";
  const spans::Culprit& culprit = *cause.culprit;
  const std::string thread =
      fmt::format("{}\"{}\"", culprit.is_one_of_several ? "threads such as " : "", culprit.thread);
  const std::string doing = fmt::format("{}{}", activity_words(culprit.doing), whereabouts(culprit.at, true));
  switch (culprit.role) {
    case Role::holds:
      if (culprit.through.empty())
        return fmt::format("held by {}, {}{}", thread, doing, under_lock(culprit.at, cause.subject));
      return fmt::format("held by \"{}\", which waits for a lock held by {}, {}", culprit.through, thread, doing);
    case Role::runs_task:
      return fmt::format("its task ran on {}, {}", thread, doing);
    case Role::wakes:
      return "woken at last by " + thread + whereabouts(culprit.at, false) + outer_caller(culprit.at);
    case Role::delays:
      return "delayed by " + thread + whereabouts(culprit.at, true);
    case Role::invalidates:
      return "caused by " + thread + whereabouts(culprit.at, true);
    case Role::traps:
      return "caused by a trap" + whereabouts(culprit.at, false);
  }
  return "";
}

std::string describe_member(const spans::Deadlock::Member& member) {
  return fmt::format("\"{}\" holds a lock of class {} and waits{}", member.thread, simple_class(member.holds),
                     member.at.empty() ? "" : " at " + brief_place(member.at.frames[member.at.own]));
}

}  // namespace hotseam::output
