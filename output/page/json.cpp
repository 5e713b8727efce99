#include "output/page/json.hpp"

#include <fmt/core.h>

namespace hotseam::output::page {

std::string json_string(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    if (c == '<') {
      out += "\\u003c";
    } else if (c == '\t') {
      out += "\\t";
    } else {
      if (c == '"' || c == '\\') out += '\\';
      out += c;
    }
  }
  return out + '"';
}

std::string measure_json(const Measure& measure) {
  return fmt::format(R"({{"one":{},"many":{},"unit":{},"unitsPerCount":{},"byAmount":{},"decimals":{},)"
                     R"("selfCaption":{},"labelsTitle":{},"linesTitle":{}}})",
                     json_string(measure.one), json_string(measure.many), json_string(measure.unit),
                     measure.units_per_count, measure.is_by_amount, measure.decimals, json_string(measure.self_caption),
                     json_string(measure.labels_title), json_string(measure.lines_title));
}

std::string overview_members(const Overview& overview) {
  const auto fact_json = [](const Overview::Fact& fact) {
    return fmt::format(R"({{"name":{},"value":{}}})", json_string(fact.name), json_string(fact.value));
  };
  return fmt::format(R"("title":{},"facts":{},"caveats":{})", json_string(overview.title),
                     json_array(overview.facts, fact_json), json_array(overview.caveats, json_string));
}

}  // namespace hotseam::output::page
