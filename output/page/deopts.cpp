#include "output/page/deopts.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "analysis/deopt/analysis.hpp"
#include "base/file.hpp"
#include "base/interner.hpp"
#include "output/page/json.hpp"
#include "output/words/deopt_glossary.hpp"
#include "output/words/deopts.hpp"
#include "profile/names.hpp"

namespace hotseam::output::page {
namespace {

Json storms_json(const deopt::Analysis& analysis, uint32_t site, const ViewOptions& options) {
  Json storms = Json::array();
  for (const deopt::Storm& storm : analysis.storms) {
    if (storm.site == site) storms.push_back(describe_storm(analysis.sites[site], storm, options));
  }
  return storms;
}

Json reason_json(const std::pair<DeoptKind, std::string>& reason) {
  const Explanation explanation = explain(reason.first, reason.second);
  return {{"label", reason_label(reason.first, reason.second)},
          {"meaning", explanation.meaning},
          {"advice", explanation.advice}};
}

// Its frames may be among those that patterns leave out.
Json culprit_json(const deopt::Culprit* culprit, const ViewOptions& options, SourceTable& sources) {
  if (culprit == nullptr || culprit->frames.empty() || options.has_patterns()) return {};
  return place_json(culprit->frames[culprit->own_frame], options, sources);
}

}  // namespace

Json place_json(const deopt::Place& place, const ViewOptions& options, SourceTable& sources) {
  const std::string_view file = place.file.empty() ? "unknown" : base_name(place.file);
  return {{"functionName", function_name(place.method, options)},
          {"position", place.line == 0 ? "" : fmt::format("{}:{}", file, place.line)},
          {"file", sources.add(place.method, place.file, place.line)},
          {"line", place.line}};
}

Json deopts_json(const Profile& profile, const deopt::Analysis& analysis, const SampleOrder& order,
                 const ViewOptions& options, SourceTable& sources) {
  std::unordered_map<uint32_t, uint32_t> deopt_of_sample;
  for (uint32_t i = 0; i < profile.deopts.size(); ++i) deopt_of_sample[profile.deopts[i].sample] = i;

  Interner<uint32_t> sites;
  std::string of_samples;
  order.for_each([&](const ViewSample& sample, uint32_t /*stack*/) {
    const uint32_t event = deopt_of_sample.at(sample.origin);
    const uint32_t site = analysis.site_of_deopt[event];
    const bool is_consequence = profile.deopts[event].kind != analysis.sites[site].kind;
    put_number(of_samples, uint64_t{sites.intern(site)} * 2 + (is_consequence ? 1 : 0));
  });

  Interner<std::pair<DeoptKind, std::string>> reasons;
  Json sites_json = json_array(sites.values(), [&](uint32_t index) {
    const deopt::Site& site = analysis.sites[index];
    return Json{{"reason", reasons.intern({site.kind, site.reason})},
                {"at", place_json(site.scopes.front(), options, sources)},
                {"compiled", function_name(site.scopes.back().method, options)},
                {"actions", json_array(site.actions, [](const auto& action) { return action.first; })},
                {"culprit", culprit_json(analysis.main_culprit(index), options, sources)},
                {"costNs", site.cost.total()},
                {"storms", storms_json(analysis, index, options)}};
  });
  return {{"sites", std::move(sites_json)},
          {"reasons", json_array(reasons.values(), reason_json)},
          {"ofSamples", of_samples}};
}

}  // namespace hotseam::output::page
