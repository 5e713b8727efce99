// The words for a thread's state, and the keys of the labels that tell who held it up. Recordings store them.
#pragma once

#include <string_view>

namespace hotseam {

constexpr std::string_view kRunningState = "running";
constexpr std::string_view kNoCoreState = "no core";
constexpr std::string_view kMonitorState = "blocked on a monitor";
constexpr std::string_view kSleepingState = "sleeping";
constexpr std::string_view kParkedState = "parked";
constexpr std::string_view kWaitingState = "waiting";
constexpr std::string_view kNativeWaitState = "native wait";
constexpr std::string_view kIoState = "native I/O";
// Of a thread that held no lock, but ended another's wait.
constexpr std::string_view kWakingState = "waking";

constexpr std::string_view kStateKey = "state";
constexpr std::string_view kClassKey = "class";
constexpr std::string_view kSpanKey = "span";
// The thread that has the lock, if that is itself waiting for the sampled one.
constexpr std::string_view kThroughKey = "through";
// The same number for the threads of one deadlock.
constexpr std::string_view kDeadlockKey = "deadlock";

}  // namespace hotseam
