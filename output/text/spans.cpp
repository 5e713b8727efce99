#include "output/text/spans.hpp"

#include <fmt/core.h>

#include <cmath>
#include <span>

#include "base/class_names.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "output/words/deopts.hpp"
#include "output/words/spans.hpp"

namespace hotseam::output {
namespace {

Json path_json(const spans::CodePath& path) {
  return json_array(path.frames, [](const deopt::Place& place) { return place_label(place); });
}

Json cause_json(const spans::Cause& cause, const spans::Explanation& explanation) {
  const std::optional<spans::Culprit>& culprit = cause.culprit;
  const bool has_lock = cause.kind == spans::Kind::lock && !cause.subject.empty();
  return {{"kind", id_of(cause.kind)},
          {"share", cause.share},
          {"at", path_json(cause.at)},
          {"culprit", path_json(culprit ? culprit->at : spans::CodePath{})},
          {"culprit_thread", culprit && !culprit->thread.empty() ? Json(culprit->thread) : Json()},
          {"lock", has_lock ? Json(printable(type_name(cause.subject))) : Json()},
          {"text", describe_cause(cause, explanation) + (culprit ? "; " + describe_culprit(cause) : "")}};
}

}  // namespace

std::string write_spans(const std::vector<spans::Explanation>& all, size_t rows) {
  std::string out = all.empty() ? "" : "\nSpans\n";
  for (const spans::Explanation& each : std::span(all).first(std::min(all.size(), rows))) {
    out += fmt::format("  {}   {}\n", each.name, describe_durations(each.all));
    for (const std::string& line : {describe_open(each), describe_tail(each)})
      out += line.empty() ? "" : "    " + line + "\n";
    for (const spans::Cause& cause : each.causes) {
      out += fmt::format("    {:>5}  {}\n", describe_share(cause), describe_cause(cause, each));
      if (cause.culprit) out += fmt::format("{:11}{}\n", "", describe_culprit(cause));
    }
  }
  return all.size() <= rows ? out : out + "  and " + format_count(all.size() - rows, "more name") + "\n";
}

std::string write_deadlocks(const std::vector<spans::Deadlock>& all) {
  std::string out = all.empty() ? "" : "\nDeadlocks\n";
  for (const spans::Deadlock& deadlock : all) {
    out += fmt::format("  From {} to {} of the recording\n", format_time(deadlock.first_ns),
                       format_time(deadlock.last_ns));
    for (const spans::Deadlock::Member& member : deadlock.members) out += "    " + describe_member(member) + "\n";
  }
  return out;
}

Json spans_json(const std::vector<spans::Explanation>& all) {
  return json_array(all, [](const spans::Explanation& each) {
    const spans::Distribution& calls = each.all;
    return Json{
        {"name", each.name},
        {"count", calls.count},
        {"p50_ns", calls.p50_ns},
        {"p90_ns", calls.p90_ns},
        {"p99_ns", calls.p99_ns},
        {"max_ns", calls.max_ns},
        {"open", each.open},
        {"slow_count", calls.slow_count},
        {"slow_from_ns", bucket_start_ns(calls.slow_start)},
        {"excess_ns", std::llround(calls.excess_ns())},
        {"causes", json_array(each.causes, [&](const spans::Cause& cause) { return cause_json(cause, each); })}};
  });
}

Json deadlocks_json(const std::vector<spans::Deadlock>& all) {
  const auto member_json = [](const spans::Deadlock::Member& member) {
    return Json{{"thread", member.thread}, {"holds", printable(type_name(member.holds))}, {"at", path_json(member.at)}};
  };
  return json_array(all, [&](const spans::Deadlock& deadlock) {
    return Json{{"first_ns", deadlock.first_ns},
                {"last_ns", deadlock.last_ns},
                {"threads", json_array(deadlock.members, member_json)}};
  });
}

}  // namespace hotseam::output
