#include "output/page/json.hpp"

#include <fmt/core.h>

#include "output/diff/wording.hpp"
#include "output/diff/writers.hpp"

namespace hotseam::output::diff {
namespace {

using page::json_array;
using page::json_string;

std::string string_or_null(std::string_view text) {
  return text.empty() ? "null" : json_string(text);
}

std::string side_json(const Comparison& comparison, const Comparison::Side& side) {
  std::string facts;
  for (const Overview::Fact& fact : facts_of(comparison, side)) {
    facts += (facts.empty() ? "" : ",") + json_string(fact.name) + ":" + json_string(fact.value);
  }
  return fmt::format(R"({{"name":{},"amount":{},"samples":{},"facts":{{{}}}}})", json_string(side.name), side.amount,
                     comparison.is_tested ? std::to_string(side.samples) : "null", facts);
}

std::string_view verdict_id(const Comparison& comparison, const Change& change) {
  const Verdict verdict = comparison.judgement(change).verdict;
  if (verdict == Verdict::changed) return comparison.difference(change) > 0 ? "more" : "less";
  return verdict == Verdict::share_only || verdict == Verdict::follows ? "share-only"
                                                                       : verdict_text(comparison, change);
}

std::string row_json(const Comparison& comparison, const Row& row) {
  const Change& change = row.change;
  const auto side = [&](size_t index) {
    return fmt::format(R"({{"value":{},"amount":{},"share":{},"samples":{}}})", comparison.value(change, index),
                       change.amounts[index], change.amounts[index] / comparison.sides[index].amount,
                       comparison.is_tested ? std::to_string(change.samples[index]) : "null");
  };
  const auto [margin, verdict] = comparison.judgement(change);
  return fmt::format(R"({{"name":{},"a":{},"b":{},"change":{},"margin":{},"verdict":"{}","follows_rest":{}}})",
                     json_string(row.name), side(0), side(1), comparison.difference(change),
                     margin == 0 ? "null" : fmt::format("{}", margin), verdict_id(comparison, change),
                     verdict == Verdict::follows);
}

}  // namespace

std::string write_json(const Comparison& comparison) {
  std::string json = fmt::format(
      "{{\"event\":{},\"basis\":\"{}\",\"unit\":{},\"false_alarm_rate\":{},\"allows_for_bursts\":{},"
      "\"allows_for_run_to_run\":false,\"common_factor\":{},\n\"a\":{},\n\"b\":{},\n\"caveats\":{},\n\"tables\":{{",
      string_or_null(comparison.event), basis_id(comparison.basis), string_or_null(comparison.unit), kFalseAlarmRate,
      comparison.has_times, comparison.basis == Basis::share ? comparison.common_factor : 1,
      side_json(comparison, comparison.sides[0]), side_json(comparison, comparison.sides[1]),
      json_array(caveats_of(comparison), json_string));
  for (const Table& table : comparison.tables) {
    if (!comparison.shows(table)) continue;
    json += fmt::format("{}\n\"{}\":{}", json.back() == '{' ? "" : ",", table.id,
                        json_array(table.rows, [&](const Row& row) { return "\n " + row_json(comparison, row); }));
  }
  return json + "}}\n";
}

}  // namespace hotseam::output::diff
