#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.hpp"

namespace hotseam {

// Replaces %p with the pid, %t with the local time and %% with %.
Result<std::string> expand_file_pattern(std::string_view pattern, int pid, int64_t unix_seconds);

}  // namespace hotseam
