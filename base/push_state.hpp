// What one try at sending a spool leaves for the next. The agent keeps it, since each try is a process of its own.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "base/units.hpp"

namespace hotseam {

struct PushState {
  uint64_t failures = 0;       // in a row; 0 if nothing waits
  uint64_t wait_ms = 0;        // until the next try
  uint64_t asked_wait_ms = 0;  // the part of that which the receiver has asked for
  uint64_t refused = 0;        // requests, in the whole run
  uint64_t last_refusal = 0;   // the status that was reported

  std::string text() const {
    std::string text;
    for (const uint64_t field : {failures, wait_ms, asked_wait_ms, refused, last_refusal})
      text += std::to_string(field) + ",";
    return text;
  }

  static std::optional<PushState> parse(std::string_view text) {
    std::vector<uint64_t> fields;
    for (const std::string_view field : split(text, ',')) {
      if (const Result<uint64_t> number = parse_number(field, 0, UINT32_MAX)) fields.push_back(*number);
    }
    if (fields.size() != 5) return std::nullopt;
    return PushState{fields[0], fields[1], fields[2], fields[3], fields[4]};
  }
};

}  // namespace hotseam
