// The JSON inside a page, as viewer/data.js reads it.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "output/words/json.hpp"
#include "output/words/overview.hpp"
#include "profile/measure.hpp"

namespace hotseam::output::page {

// One object with the members of all. Json's own ways to add a member copy the others whenever it grows.
template <std::same_as<Json>... Objects>
Json joined(Objects... objects) {
  Json::object_t all;
  all.reserve((objects.size() + ...));
  for (Json* object : {&objects...}) {
    for (auto member = object->begin(); member != object->end(); ++member) {
      all.emplace_back(member.key(), std::move(member.value()));
    }
  }
  return all;
}

// It has no <, so no text can end the script element.
std::string for_script_element(const Json& json);

// Five bits a character, the lowest first. The second half of the alphabet says that more follow.
inline void put_number(std::string& out, uint64_t number) {
  constexpr const char* kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  for (; number >= 32; number /= 32) out += kAlphabet[32 + number % 32];
  out += kAlphabet[number];
}

Json measure_json(const Measure& measure);

Json overview_json(const Overview& overview);

}  // namespace hotseam::output::page
