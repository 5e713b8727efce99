// The report that a crashed JVM leaves beside its own log.
#pragma once

#include <string>
#include <vector>

#include "profile/profile.hpp"
#include "symbols/symbolizer.hpp"

namespace hotseam::crash {

// How far back the report looks.
constexpr uint64_t kLastMomentsNs = 5'000'000'000;

struct CrashContext {
  std::string log_path;  // empty if the JVM wrote no log
  std::string log_start;
  std::string output_path;
  std::vector<symbols::TimedStep> steps;
};

// The recording has a crash, and symbols for the samples for which is_in_crash_report holds.
std::string write_crash_report(const Profile& profile, const CrashContext& context);

bool is_in_crash_report(const recording::RunData& profile, const recording::Sample& sample);

}  // namespace hotseam::crash
