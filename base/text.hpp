#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hotseam {

// Valid UTF-8 on one line. The JVM's surrogate pairs are joined, control characters become \xNN, and bytes that are
// no UTF-8 become U+FFFD.
std::string printable(std::string_view text);

// 'text', for a message.
std::string quote(std::string_view text);

// One word of a shell command; quoted only if it has to be.
std::string shell_word(std::string_view text);

// The candidate that takes the fewest edits to reach. `candidates` is not empty.
std::string_view nearest(std::string_view word, const std::vector<std::string_view>& candidates);

// The candidate that `word` may be a slip or an abbreviation of, if there is one.
std::optional<std::string_view> near_match(std::string_view word, const std::vector<std::string_view>& candidates);

// Ends an error with "; did you mean 'X'?" if a candidate is near, else with "; " and `otherwise`.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& candidates,
                       std::string_view otherwise);

std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// Whether the whole of `text` matches; * stands for any text.
bool matches_pattern(std::string_view pattern, std::string_view text);

// Lower-case digits with no prefix.
std::string hex(uint64_t value);
std::string hex_of_bytes(std::string_view bytes);

}  // namespace hotseam
