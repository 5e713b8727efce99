#include "output/words/json.hpp"

#include <cmath>

#include "output/diff/writers.hpp"

namespace hotseam::output::diff {
namespace {

// A whole number has no ".0", so that readers may take it for an integer.
Json number_json(double value) {
  return std::abs(value) < 0x1p63 && value == std::trunc(value) ? Json(static_cast<int64_t>(value)) : Json(value);
}

Json text_or_null(std::string_view text) {
  return text.empty() ? Json() : Json(text);
}

Json samples_or_null(const Comparison& comparison, uint64_t samples) {
  return comparison.is_tested ? Json(samples) : Json();
}

Json whole_side_json(const Comparison& comparison, const Comparison::Side& side) {
  Json facts = Json::object();
  for (const Overview::Fact& fact : facts_of(comparison, side)) facts[fact.name] = fact.value;
  return {{"name", side.name},
          {"amount", number_json(side.amount)},
          {"samples", samples_or_null(comparison, side.samples)},
          {"facts", facts}};
}

std::string_view verdict_id(const Comparison& comparison, const Change& change) {
  const Verdict verdict = comparison.judgement(change).verdict;
  if (verdict == Verdict::changed) return comparison.difference(change) > 0 ? "more" : "less";
  return verdict == Verdict::share_only || verdict == Verdict::follows ? "share-only"
                                                                       : verdict_text(comparison, change);
}

Json row_json(const Comparison& comparison, const Row& row) {
  const Change& change = row.change;
  const auto side = [&](size_t index) {
    return Json{{"value", number_json(comparison.value(change, index))},
                {"amount", number_json(change.amounts[index])},
                {"share", number_json(change.amounts[index] / comparison.sides[index].amount)},
                {"samples", samples_or_null(comparison, change.samples[index])}};
  };
  const auto [margin, verdict] = comparison.judgement(change);
  return {{"name", row.name},
          {"a", side(0)},
          {"b", side(1)},
          {"change", number_json(comparison.difference(change))},
          {"margin", margin == 0 ? Json() : number_json(margin)},
          {"verdict", verdict_id(comparison, change)},
          {"follows_rest", verdict == Verdict::follows}};
}

}  // namespace

std::string write_json(const Comparison& comparison) {
  Json json{{"event", text_or_null(comparison.event)},
            {"basis", basis_id(comparison.basis)},
            {"unit", text_or_null(comparison.unit)},
            {"false_alarm_rate", kFalseAlarmRate},
            {"allows_for_bursts", comparison.has_times},
            {"allows_for_run_to_run", false},
            {"common_factor", number_json(comparison.basis == Basis::share ? comparison.common_factor : 1)},
            {"a", whole_side_json(comparison, comparison.sides[0])},
            {"b", whole_side_json(comparison, comparison.sides[1])},
            {"caveats", caveats_of(comparison)},
            {"tables", Json::object()}};
  for (const Table& table : comparison.tables) {
    if (!comparison.shows(table)) continue;
    json["tables"][std::string(table.id)] =
        json_array(table.rows, [&](const Row& row) { return row_json(comparison, row); });
  }
  return json.dump() + "\n";
}

}  // namespace hotseam::output::diff
