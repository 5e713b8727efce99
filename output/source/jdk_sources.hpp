#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace hotseam::output::source {

// The path of the src.zip that belongs to this java.home.
Result<std::string> find_jdk_sources(std::string_view java_home);

// From the `release` file, such as "17.0.9" or "1.8.0_392"; empty if there is none.
std::string jdk_version(std::string_view java_home);

// Whether a JVM that describes itself as `jvm` is of that version.
bool is_of_version(std::string_view jvm, std::string_view version);

}  // namespace hotseam::output::source
