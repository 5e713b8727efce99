#pragma once

#include "base/result.hpp"
#include "recording/recording.hpp"

namespace hotseam::cli {

// Has the JDK's own reader take the file apart, in a JVM that it starts. An error completes the sentence "FILE ...".
Result<recording::Recording> read_jfr(std::string bytes, const std::string& name);

}  // namespace hotseam::cli
