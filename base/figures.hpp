// Numbers for people to read.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace hotseam {

// "12,345"
std::string format_count(uint64_t count);

// "1 trap" or "12,345 traps"
std::string format_count(uint64_t count, std::string_view noun);

// "1234.5" of 123450 with 2 decimals: exact, and with no zero at the end of a fraction.
std::string format_decimal(uint64_t count, uint32_t decimals);

// "12.3%". Only nothing reads 0.0%, and only everything 100.0%.
std::string format_share(uint64_t part, uint64_t whole);

// "1.23 s" or "45.0 ms"
std::string format_time(uint64_t nanoseconds);

// The same, but "12.0 us" or "800 ns" for less than a millisecond.
std::string format_fine_time(uint64_t nanoseconds);

// "1.5 MiB" or "800 B"
std::string format_size(uint64_t bytes);

// "a, b, c and 4 more"
std::string list_some(const std::vector<std::string>& items, size_t most);

// The same of names in quotes, the one with the largest count first.
std::string list_largest(const std::map<std::string, uint64_t>& counts, size_t most);

}  // namespace hotseam
