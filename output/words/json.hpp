#pragma once

#include <nlohmann/json.hpp>

namespace hotseam::output {

// Its members keep their order. Text in it must be printable.
using Json = nlohmann::ordered_json;

template <class Items, class ToJson>
Json json_array(const Items& items, ToJson to_json) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(to_json(item));
  return array;
}

}  // namespace hotseam::output
