#include "output/page/deopts.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "analysis/deopt/analysis.hpp"
#include "base/interner.hpp"
#include "output/page/json.hpp"
#include "output/words/deopt_glossary.hpp"
#include "output/words/deopts.hpp"
#include "profile/names.hpp"

namespace hotseam::output::page {
namespace {

std::string place_json(const deopt::Place& place, const ViewOptions& options, SourceTable& sources) {
  const std::string file = place.file.empty() ? "unknown" : place.file;
  return fmt::format(R"({{"functionName":{},"position":{},"file":{},"line":{}}})",
                     json_string(function_name(place.method, options)),
                     json_string(place.line == 0 ? "" : fmt::format("{}:{}", file, place.line)),
                     sources.add(place.method, place.file, place.line), place.line);
}

std::string storms_json(const deopt::Analysis& analysis, uint32_t site, const ViewOptions& options) {
  std::vector<std::string> storms;
  if (!analysis.sites[site].leads_storm) return "[]";
  for (const deopt::Storm& storm : analysis.storms) {
    if (storm.site == site) storms.push_back(describe_storm(analysis, storm, options));
  }
  return json_array(storms, json_string);
}

}  // namespace

std::string deopts_json(const Profile& profile, const std::vector<ViewSample>& samples, const ViewOptions& options,
                        SourceTable& sources) {
  const deopt::Analysis analysis = deopt::analyze(profile);
  std::unordered_map<uint32_t, uint32_t> deopt_of_sample;
  for (uint32_t i = 0; i < profile.deopts.size(); ++i) deopt_of_sample[profile.deopts[i].sample] = i;

  Interner<uint32_t> sites;
  std::string of_samples;
  for (const ViewSample& sample : samples) {
    const uint32_t event = deopt_of_sample.at(sample.origin);
    const uint32_t site = analysis.site_of_deopt[event];
    const bool is_consequence = profile.deopts[event].kind != analysis.sites[site].kind;
    put_number(of_samples, uint64_t{sites.intern(site)} * 2 + (is_consequence ? 1 : 0));
  }

  Interner<std::string> reasons;
  const auto site_json = [&](uint32_t index) {
    const deopt::Site& site = analysis.sites[index];
    const Explanation explanation = explain(site.kind, site.reason);
    const uint32_t reason = reasons.intern(
        fmt::format(R"({{"label":{},"meaning":{},"advice":{}}})", json_string(reason_label(site.kind, site.reason)),
                    json_string(explanation.meaning), json_string(explanation.advice)));
    return fmt::format(R"({{"reason":{},"at":{},"compiled":{},"actions":{},"costNs":{},"storms":{}}})", reason,
                       place_json(site.scopes.front(), options, sources),
                       json_string(function_name(site.scopes.back().method, options)),
                       json_array(site.actions, [](const auto& action) { return json_string(action.first); }),
                       site.cost.total(), storms_json(analysis, index, options));
  };
  const std::string sites_json = json_array(sites.values(), site_json);
  return fmt::format(R"({{"sites":{},"reasons":{},"ofSamples":"{}"}})", sites_json,
                     json_array(reasons.values(), [](const std::string& json) { return json; }), of_samples);
}

}  // namespace hotseam::output::page
