// The steps of the analysis, and what they pass to one another.
#pragma once

#include <string_view>

#include "analysis/deopt/analysis.hpp"

namespace hotseam::deopt {

// A deoptimization that is neither routine nor the mere consequence of another.
struct Incident {
  const recording::Deopt* deopt = nullptr;
  uint64_t time_ns = 0;
  std::string_view reason;
  uint32_t method = 0;                          // the compiled one
  std::vector<const recording::Deopt*> frames;  // that followed from it
  uint32_t site = 0;                            // in the analysis, once it has sites
};

// In order of time.
std::vector<Incident> find_incidents(const Profile& profile);

// Whether it is a trap after which HotSpot may go on using the code.
bool may_keep_code(const Profile& profile, const recording::Deopt& deopt);

// Charges each CPU sample to at most one site.
void charge_costs(const Profile& profile, const std::vector<Incident>& incidents, std::vector<Site>& sites);
std::map<uint32_t, uint32_t> sites_of_span_samples(const Profile& profile, const std::vector<Incident>& incidents);

std::vector<Storm> find_storms(const Profile& profile, const std::vector<Incident>& incidents,
                               const std::vector<Site>& sites);

std::vector<Culprit> find_culprits(const Profile& profile, const std::vector<Incident>& incidents);

}  // namespace hotseam::deopt
