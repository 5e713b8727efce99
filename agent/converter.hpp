#pragma once

#include <chrono>

#include "base/options.hpp"

namespace hotseam::agent {

constexpr std::chrono::seconds kLongestConversion{60};

// Runs `hotseam convert` and waits a bounded time. If that gives no output, prints the command that will.
void convert_recording(const std::string& recording, const std::string& output, const Options& options);

}  // namespace hotseam::agent
