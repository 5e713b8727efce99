#include "output/diff/groups.hpp"

#include <fmt/core.h>

#include <cmath>
#include <span>

#include "base/figures.hpp"
#include "output/diff/tables.hpp"
#include "output/diff/wording.hpp"
#include "output/words/deopts.hpp"
#include "output/words/jit.hpp"
#include "output/words/json.hpp"
#include "output/words/paragraph.hpp"

namespace hotseam::output::diff {
namespace {

using gate::Outcome;
using SymptomKind = gate::Symptom::Kind;
// Marks text that is the user's.
using Mark = std::string (*)(std::string_view);

std::string unmarked(std::string_view text) {
  return std::string(text);
}

std::string percent(double part) {
  return fmt::format("{:.1f}%", 100 * part);
}

std::string amount_of(const Outcome& outcome, std::string_view unit, double amount) {
  return amount_text(unit, amount) + (outcome.is_per_second && amount != 0 ? "/s" : "");
}

std::string from_to(const Outcome& outcome, std::string_view unit, const Both<double>& means) {
  return "from " + amount_of(outcome, unit, means[0]) + " to " + amount_of(outcome, unit, means[1]);
}

// Percentages of next to nothing run into the millions and tell nobody anything.
bool had_next_to_nothing(const Outcome& outcome) {
  return outcome.total.means[0] <= outcome.total.means[1] / 100;
}

std::string size_of(const Outcome& outcome, double amount) {
  return had_next_to_nothing(outcome) ? amount_of(outcome, outcome.unit, amount) : percent(outcome.part(amount));
}

std::string signed_size_of(const Outcome& outcome, double change) {
  return (change < 0 ? "-" : "+") + size_of(outcome, std::abs(change));
}

std::string describe_cause(const Outcome& outcome, const gate::Cause& cause, Mark mark) {
  constexpr size_t kMostReceivers = 3;
  const gate::SymptomInRun& seen = cause.after;
  const std::string at = mark(place_label(seen.at, {.simple = true}));
  const std::string callee = mark(cause.symptom.callee.substr(cause.symptom.callee.rfind('/') + 1));
  const std::string subject = seen.subject.empty() ? "" : ", mostly " + mark(seen.subject);
  switch (cause.symptom.kind) {
    case SymptomKind::megamorphic: {
      const std::string receivers = describe_receivers(seen.call.value_or(jit::Call{}), kMostReceivers);
      return fmt::format("the call of {} at {} became megamorphic{}", callee, at,
                         receivers.empty() ? "" : ": " + mark(receivers));
    }
    case SymptomKind::not_inlined:
      return fmt::format("{} is no longer inlined at {} (inferred: {})", callee, at,
                         mark(describe_note(seen.call.value_or(jit::Call{}).note)));
    case SymptomKind::uncompiled:
      return fmt::format("{} stays interpreted or in C1: {}", at, describe_note(seen.note));
    case SymptomKind::deoptimizes:
      return fmt::format("{} deoptimizes more, {} times{}", at, from_to(outcome, "", cause.means), subject);
    case SymptomKind::allocates:
      return fmt::format("{} allocates more, {}{}", at, from_to(outcome, "bytes", cause.means), subject);
    case SymptomKind::waits_for_lock:
      break;
  }
  return fmt::format("{} waits for a lock longer, {}{}", at, from_to(outcome, "ns", cause.means), subject);
}

std::string describe_culprit(const Outcome& outcome, const gate::Culprit& culprit, Mark mark) {
  std::string text =
      fmt::format("{}: {}, {}", mark(culprit.row.name + (culprit.line.empty() ? "" : " (" + culprit.line + ")")),
                  signed_size_of(outcome, culprit.row.change()), from_to(outcome, outcome.unit, culprit.row.means));
  for (const gate::Cause& cause : culprit.causes) text += "; " + describe_cause(outcome, cause, mark);
  return text;
}

std::vector<std::string> describe_culprits(const Outcome& outcome, Mark mark) {
  std::vector<std::string> all;
  all.reserve(outcome.culprits.size());
  for (const gate::Culprit& culprit : outcome.culprits) all.push_back(describe_culprit(outcome, culprit, mark));
  if (!all.empty() || !outcome.is_regression()) return all;
  if (outcome.is_paired) return {"No one function stands out."};
  return {
      "No one function stands out. If the two groups ran one after the other, the machine may have become slower; "
      "let their runs take turns."};
}

std::string describe_power(const Outcome& outcome) {
  if (had_next_to_nothing(outcome))
    return "The runs before have little or none of this event, so any rise beyond the noise counts.";
  std::string text = fmt::format(
      "A slowdown that is spread over everything is caught 19 times in 20 from {} on, and one in a single function "
      "usually sooner.",
      percent(outcome.catchable));
  if (outcome.catchable <= outcome.wanted_catchable()) return text;
  return text + fmt::format(" To catch {}, this machine's noise needs {} runs a side.",
                            percent(outcome.wanted_catchable()), format_count(outcome.runs_needed));
}

std::string describe_method(const Outcome& outcome) {
  return fmt::format(
      "Figures are means of {} before and {} after, which is fair only if all {}. Changes and margins are parts of the "
      "total before. The margins come from the variation between the runs, and allow for the number of rows.{}",
      format_count(outcome.names[0].size(), "run"), format_count(outcome.names[1].size()),
      outcome.is_per_second ? "ran under the same load" : "did the same work or ran equally long",
      outcome.is_paired ? " The runs took turns, so their totals are compared pair by pair." : "");
}

std::string_view verdict_word(gate::Verdict verdict) {
  constexpr std::array<std::string_view, 5> kWords{"higher", "lower", "with the rest", "noise", "small"};
  return kWords[static_cast<size_t>(verdict)];
}

// By title.
std::vector<std::pair<std::string, std::vector<Cells>>> tables_of(const Outcome& outcome, size_t most) {
  const auto lines = [&](const std::string& column, const std::vector<gate::Row>& rows) {
    std::vector<Cells> all{{"before", "after", "change", "margin", "verdict", column}};
    for (const gate::Row& row : std::span(rows).first(std::min(most, rows.size()))) {
      all.push_back({amount_of(outcome, outcome.unit, row.means[0]), amount_of(outcome, outcome.unit, row.means[1]),
                     signed_size_of(outcome, row.change()), row.margin == 0 ? "-" : size_of(outcome, row.margin),
                     std::string(verdict_word(row.verdict)), row.name});
    }
    return all;
  };
  std::vector<gate::Row> overall = outcome.activities;
  overall.insert(overall.begin(), outcome.total);
  return {{outcome.activities.empty() ? "Total" : "Total and activities", lines("", overall)},
          {fmt::format("Functions, with what they caused outside the application ({} in all)",
                       format_count(outcome.functions.size())),
           lines("function", outcome.functions)}};
}

Json group_row_json(const gate::Row& row) {
  return {{"name", row.name},
          {"before", row.means[0]},
          {"after", row.means[1]},
          {"change", row.change()},
          {"margin", row.margin == 0 ? Json() : Json(row.margin)},
          {"verdict", verdict_word(row.verdict)}};
}

}  // namespace

std::string describe_verdict(const Outcome& outcome) {
  const std::string total =
      fmt::format("{} went {} ({}, margin {})", outcome.event.empty() ? "the total" : outcome.event,
                  from_to(outcome, outcome.unit, outcome.total.means), signed_size_of(outcome, outcome.total.change()),
                  size_of(outcome, outcome.total.margin));
  if (!outcome.is_regression()) return fmt::format("No regression above {}: {}", percent(outcome.threshold), total);
  if (had_next_to_nothing(outcome)) return "Regression: " + total;
  return fmt::format("Regression of {}, which is above {}: {}", percent(outcome.slowdown), percent(outcome.threshold),
                     total);
}

std::string write_groups_text(const Outcome& outcome, size_t rows) {
  constexpr size_t kWidth = 110;
  std::string text = describe_verdict(outcome) + "\n";
  // On one line each, for those who search a build's log.
  for (const std::string& culprit : describe_culprits(outcome, unmarked)) text += "  - " + culprit + "\n";
  text +=
      "\n" + paragraph("", describe_method(outcome), kWidth) + "\n" + paragraph("", describe_power(outcome), kWidth);
  if (!outcome.caveats.empty()) text += "\nCaveats\n";
  for (const std::string& caveat : describe_each(outcome.caveats)) text += paragraph("  - ", caveat, kWidth);
  for (const auto& [title, lines] : tables_of(outcome, rows)) text += "\n" + title + "\n" + aligned(lines);
  return text;
}

std::string write_groups_markdown(const Outcome& outcome, size_t rows) {
  std::string text = "### " + describe_verdict(outcome) + "\n\n";
  for (const std::string& culprit : describe_culprits(outcome, markdown_code)) text += "- " + culprit + "\n";
  text +=
      "\n" + describe_power(outcome) + "\n\n<details><summary>Tables</summary>\n\n" + describe_method(outcome) + "\n";
  for (const std::string& caveat : describe_each(outcome.caveats)) text += "\n- " + markdown_code(caveat) + "\n";
  for (const auto& [title, lines] : tables_of(outcome, rows))
    text += "\n#### " + title + "\n\n" + markdown_table(lines);
  return text + "\n</details>\n";
}

std::string write_groups_json(const Outcome& outcome) {
  const auto cause_json = [&](const gate::Cause& cause) {
    constexpr std::array kKinds{"megamorphic", "not-inlined", "uncompiled", "deopt", "alloc", "lock"};
    return Json{{"kind", kKinds[static_cast<size_t>(cause.symptom.kind)]},
                {"at", place_label(cause.after.at)},
                {"text", describe_cause(outcome, cause, unmarked)}};
  };
  const auto culprit_json = [&](const gate::Culprit& culprit) {
    Json json = group_row_json(culprit.row);
    json.update({{"line", culprit.line.empty() ? Json() : Json(culprit.line)},
                 {"causes", json_array(culprit.causes, cause_json)}});
    return json;
  };
  const Json json{{"regression", outcome.is_regression()},
                  {"text", describe_verdict(outcome)},
                  {"slowdown", outcome.slowdown},
                  {"threshold", outcome.threshold},
                  {"culprits", json_array(outcome.culprits, culprit_json)},
                  {"catchable", outcome.catchable},
                  {"runs_needed", outcome.runs_needed},
                  {"event", outcome.event.empty() ? Json() : Json(outcome.event)},
                  {"basis", outcome.is_per_second ? "per-second" : "absolute"},
                  {"unit", outcome.unit.empty() ? Json() : Json(outcome.unit)},
                  {"false_alarm_rate", gate::kFalseAlarmRate},
                  {"allows_for_run_to_run", true},
                  {"paired", outcome.is_paired},
                  {"before", outcome.names[0]},
                  {"after", outcome.names[1]},
                  {"caveats", describe_each(outcome.caveats)},
                  {"tables",
                   {{"total", Json::array({group_row_json(outcome.total)})},
                    {"activities", json_array(outcome.activities, group_row_json)},
                    {"functions", json_array(outcome.functions, group_row_json)}}}};
  return json.dump() + "\n";
}

}  // namespace hotseam::output::diff
