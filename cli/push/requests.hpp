#pragma once

#include "options/options.hpp"

namespace hotseam::cli {

// What is sent for one file, gzipped: an .otlp file as it is, and any other profile in as many parts as stores need.
// `host` is where the JVM ran, if that is known.
Result<std::vector<std::string>> requests_for(const std::string& path, ViewOptions view, const std::string& host = "");

}  // namespace hotseam::cli
