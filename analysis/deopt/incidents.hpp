// The steps of the analysis, and what they pass to one another.
#pragma once

#include <string_view>

#include "analysis/deopt/analysis.hpp"

namespace hotseam::output::deopt {

// By a recording's method: the first one with the same names, since the agent may define a method twice.
std::vector<uint32_t> distinct_methods(const recording::Recording& recording);

// A deoptimization that is neither routine nor the mere consequence of another.
struct Incident {
  const recording::Deopt* deopt = nullptr;
  uint64_t time_ns = 0;
  std::string_view reason;
  uint32_t method = 0;                          // the compiled one, distinct
  std::vector<const recording::Deopt*> frames;  // that followed from it
  uint32_t site = 0;                            // in the analysis, once it has sites
};

// In order of time.
std::vector<Incident> find_incidents(const recording::Recording& recording, const std::vector<uint32_t>& distinct);

// Whether it is a trap after which HotSpot may go on using the code.
bool may_keep_code(const recording::Recording& recording, const recording::Deopt& deopt);

// Charges each CPU sample to at most one site.
void charge_costs(const recording::Recording& recording, const std::vector<uint32_t>& distinct,
                  const std::vector<Incident>& incidents, std::vector<Site>& sites);

std::vector<Storm> find_storms(const recording::Recording& recording, const std::vector<Incident>& incidents,
                               const std::vector<Site>& sites);

std::vector<Culprit> find_culprits(const recording::Recording& recording, const std::vector<Incident>& incidents);

}  // namespace hotseam::output::deopt
