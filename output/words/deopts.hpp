// Phrases about deoptimizations that several outputs share.
#pragma once

#include <string>
#include <string_view>

#include "analysis/deopt/analysis.hpp"
#include "options/options.hpp"

namespace hotseam::output {

// "java/util/HashMap.get (HashMap.java:556)"
std::string place_label(const deopt::Place& place, const ViewOptions& options = {});

// "3 traps, 1 invalidation and 2 running frames"
std::string describe_counts(const DeoptCounts& counts);

// "Shop.poll lost 12 compilations in 3.20 s"
std::string describe_storm(const deopt::Site& site, const deopt::Storm& storm, const ViewOptions& options = {});

// One line for the head of a profile. Empty if there is no storm.
std::string storm_notice(const deopt::Analysis& analysis, const ViewOptions& options);

// The table for a crash report: the last ones that are not routine, with how long before `end_ns` they came.
std::string write_latest(const Profile& profile, uint64_t end_ns);

}  // namespace hotseam::output
