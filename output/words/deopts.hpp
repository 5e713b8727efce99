// Phrases about deoptimizations that several outputs share.
#pragma once

#include <string>
#include <string_view>

#include "options/options.hpp"
#include "analysis/deopt/analysis.hpp"

namespace hotseam::output::deopt {

// As the log's kind= spells it.
std::string_view kind_name(DeoptKind kind);

// "trap: unstable_if"
std::string reason_label(DeoptKind kind, std::string_view reason);

// "java/util/HashMap.get (HashMap.java:556)"
std::string place_label(const Place& place, const ViewOptions& view = {});

// "3 traps, 1 invalidation and 2 running frames"
std::string describe_counts(const Counts& counts);

// Why there is nothing to show, and the remedy. `capture` is not Capture::on.
std::string_view why_not_captured(Capture capture);

// "Shop.poll lost 12 compilations in 3.20 s"
std::string describe_storm(const Analysis& analysis, const Storm& storm, const ViewOptions& view = {});

// One line for the head of a profile. Empty if there is no storm.
std::string storm_notice(const Analysis& analysis, const ViewOptions& view);

// The table for a crash report: the last ones that are not routine, with how long before `end_ns` they came.
std::string write_latest(const recording::Recording& recording, uint64_t end_ns);

}  // namespace hotseam::output::deopt
