// Times, sizes and counts as options spell them.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.hpp"

namespace hotseam {

constexpr uint64_t kMicrosecond = 1'000;
constexpr uint64_t kMillisecond = 1'000'000;
constexpr uint64_t kSecond = 1'000'000'000;

constexpr uint64_t kKibibyte = 1024;
constexpr uint64_t kMebibyte = 1024 * kKibibyte;
constexpr uint64_t kGibibyte = 1024 * kMebibyte;

// "10ms", "1.5s" and so on, as nanoseconds. A bare number counts in `bare_unit`.
Result<uint64_t> parse_duration(std::string_view text, uint64_t bare_unit);

// "512k", "2 MiB" and so on, as bytes.
Result<uint64_t> parse_size(std::string_view text);

// "1000" or "1k". Never 0.
Result<uint64_t> parse_count(std::string_view text);

Result<uint64_t> parse_number(std::string_view text, uint64_t smallest, uint64_t largest);

// "10 ms", in the largest unit that divides it.
std::string format_duration(uint64_t nanoseconds);

// "512 KiB", likewise.
std::string format_exact_size(uint64_t bytes);

}  // namespace hotseam
