#include "output/page/json.hpp"

namespace hotseam::output::page {

std::string for_script_element(const Json& json) {
  const std::string plain = json.dump();
  std::string text;
  text.reserve(plain.size() + plain.size() / 64);
  size_t start = 0;
  for (size_t at = 0; (at = plain.find('<', start)) != std::string::npos; start = at + 1) {
    text.append(plain, start, at - start).append("\\u003c");
  }
  text.append(plain, start);
  return text;
}

Json measure_json(const Measure& measure) {
  return {{"one", measure.one},
          {"many", measure.many},
          {"unit", measure.unit},
          {"unitsPerCount", measure.units_per_count},
          {"byAmount", measure.is_by_amount},
          {"decimals", measure.decimals},
          {"labelsTitle", measure.labels_title},
          {"kindsTitle", measure.kinds_title}};
}

Json overview_json(const Overview& overview) {
  const auto fact_json = [](const Overview::Fact& fact) { return Json{{"name", fact.name}, {"value", fact.value}}; };
  return {{"title", overview.title}, {"facts", json_array(overview.facts, fact_json)}, {"caveats", overview.caveats}};
}

}  // namespace hotseam::output::page
