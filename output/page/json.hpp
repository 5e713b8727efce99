// The JSON inside a page, as viewer/data.js reads it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "output/words/overview.hpp"
#include "profile/measure.hpp"

namespace hotseam::output::page {

// `text` has no control character but tab. The result has no <, so no text can end the script element.
std::string json_string(std::string_view text);

template <class Items, class ToJson>
std::string json_array(const Items& items, ToJson to_json) {
  std::string out = "[";
  for (const auto& item : items) out.append(out.size() > 1 ? "," : "").append(to_json(item));
  return out + "]";
}

// Five bits a character, the lowest first. The second half of the alphabet says that more follow.
inline void put_number(std::string& out, uint64_t number) {
  constexpr const char* kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  for (; number >= 32; number /= 32) out += kAlphabet[32 + number % 32];
  out += kAlphabet[number];
}

std::string measure_json(const Measure& measure);

// The members "title", "facts" and "caveats".
std::string overview_members(const Overview& overview);

}  // namespace hotseam::output::page
