// The words for spans, their causes, and deadlocks.
#pragma once

#include "analysis/spans/deadlocks.hpp"
#include "analysis/spans/explanation.hpp"

namespace hotseam::output {

// "41,200 calls   p50 2.1 ms   p99 62.0 ms   max 1.20 s"
std::string describe_durations(const spans::Distribution& all);
// What stands above the causes.
std::string describe_tail(const spans::Explanation& explanation);
// Empty if all had ended.
std::string describe_open(const spans::Explanation& explanation);
std::string describe_share(const spans::Cause& cause);
// "waiting for the lock Rates, at Shop.rate (Shop.java:31)"
std::string describe_cause(const spans::Cause& cause, const spans::Explanation& explanation);
// "held by "refresher", sleeping in Thread.sleep, at Rates.reload (Rates.java:88)", or empty
std::string describe_culprit(const spans::Cause& cause);

// ""worker-1" holds a lock of class Account and waits at Bank.move (Bank.java:7)"
std::string describe_member(const spans::Deadlock::Member& member);

// The line that is charged, if any.
std::optional<deopt::Place> own_place(const spans::CodePath& path);

}  // namespace hotseam::output
