// The JSON inside a page, as viewer/data.js reads it.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "output/words/json.hpp"
#include "output/words/overview.hpp"
#include "profile/measure.hpp"

namespace hotseam::output::page {

// Json's own ways to make an object copy the earlier members whenever it grows. These two do not.
inline Json object_of(Json::initializer_list_t members) {
  Json::object_t all;
  all.reserve(members.size());
  for (const auto& member : members) {
    Json pair = member.moved_or_copied();
    all.emplace_back(pair[0].get<std::string>(), std::move(pair[1]));
  }
  return all;
}

// One object with the members of all.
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
bool write_for_script_element(const Json& json, const std::function<bool(std::string_view)>& sink);

constexpr const char* kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

// Five bits a character, the lowest first. The second half of the digits says that more follow.
inline void put_number(std::string& out, uint64_t number) {
  for (; number >= 32; number /= 32) out += kDigits[32 + number % 32];
  out += kDigits[number];
}

Json measure_json(const Measure& measure);

Json overview_json(const Overview& overview);

}  // namespace hotseam::output::page
