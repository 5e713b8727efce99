#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.hpp"

namespace hotseam {

constexpr uint64_t kMicrosecond = 1'000;
constexpr uint64_t kMillisecond = 1'000'000;
constexpr uint64_t kSecond = 1'000'000'000;

// "10ms", "1.5s" and so on, as nanoseconds. A bare number counts in `bare_unit`.
Result<uint64_t> parse_duration(std::string_view text, uint64_t bare_unit);

Result<uint64_t> parse_number(std::string_view text, uint64_t smallest, uint64_t largest);

// "10 ms", in the largest unit that divides it.
std::string format_duration(uint64_t nanoseconds);

}  // namespace hotseam
