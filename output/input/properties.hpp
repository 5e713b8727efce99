// What importing, merging and narrowing note in a recording's properties.
#pragma once

#include <cstdint>
#include <string>

#include "recording/recording.hpp"

namespace hotseam::output::input {

constexpr const char* kInputName = "input";    // the file's name, for messages; never written
constexpr const char* kImported = "imported";  // how other tools' stacks were understood, in words
constexpr const char* kDecimals = "decimals";
// Present if collapsed stacks had these, so that they can be written with them again.
constexpr const char* kHadThreads = "had.threads";
constexpr const char* kHadLines = "had.lines";
constexpr const char* kHadKinds = "had.kinds";

constexpr const char* kMerged = "merged";                      // of what, in words
constexpr const char* kCpuIntervals = "cpu.intervals";         // in words, if the inputs' differ
constexpr const char* kMixedInterval = "mixed";                // the value of EVENT.interval if the inputs' differ
constexpr const char* kCompileIdStride = "compile_id_stride";  // an id divided by this numbers its process
constexpr const char* kRuns = "runs";  // "PID@START,...": the agent's files that a derived one was made from

constexpr const char* kFilter = "filter";               // in words
constexpr const char* kBeforeFilter = "filter.before";  // what there was, in words

// A page's numbers are doubles, which are exact up to here.
constexpr uint64_t kLargestTotal = uint64_t{1} << 53;

// From collapsed stacks: counts with no interval and no times.
inline bool is_imported(const recording::Recording& recording) {
  return recording.interval_ns == 0 && recording.properties.contains(kImported);
}

// As it is stored, or empty.
std::string raw_property(const recording::Recording& recording, const std::string& name);

// Then its samples cannot be added up, only their amounts.
inline bool has_mixed_intervals(const recording::Recording& recording, Event event) {
  return raw_property(recording, std::string(event_name(event)) + ".interval") == kMixedInterval;
}

// 0 if there is no such number.
uint64_t number_property(const recording::Recording& recording, const std::string& name);

// The value of kRuns, which for an agent's own file is that file. Empty if it has no start time.
std::string runs_of(const recording::Recording& recording);

// A sample's count has 32 bits, so a larger one takes several samples.
void add_counted(std::vector<recording::Sample>& samples, recording::Sample sample, uint64_t count);

// "a, b, c and 4 more"
std::string list_some(const std::vector<std::string>& items, size_t most);

}  // namespace hotseam::output::input
