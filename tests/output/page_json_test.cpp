// The JSON inside a page, read back by the library's parser.
#include <boost/test/unit_test.hpp>
#include <random>

#include "output/page/json.hpp"

namespace hotseam::output::page {
namespace {

// Long ones of numbers, some with one other character.
std::string random_page_text(std::mt19937& random) {
  std::string text;
  for (uint32_t left = random() % 2 == 0 ? 1200 : random() % 4; left > 0; --left) put_number(text, random() % 32);
  constexpr std::string_view kAwkward = "<\\\"\n\x7f/>";
  if (random() % 2 == 0) text.insert(random() % (text.size() + 1), 1, kAwkward[random() % kAwkward.size()]);
  return text;
}

Json random_page_json(std::mt19937& random, uint32_t depth) {
  const uint32_t kind = random() % (depth == 0 ? 2 : 4);
  if (kind < 2) return kind == 0 ? Json(random_page_text(random)) : Json(random());
  Json json = kind == 2 ? Json::array() : Json::object();
  for (uint32_t left = random() % 4; left > 0; --left) {
    Json member = random_page_json(random, depth - 1);
    (json.is_array() ? json.emplace_back() : json[random_page_text(random)]) = std::move(member);
  }
  return json;
}

BOOST_AUTO_TEST_SUITE(page_json)

BOOST_AUTO_TEST_CASE(reads_back_the_same_and_cannot_end_its_element) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const Json json = random_page_json(random, 3);
    std::string text;
    BOOST_REQUIRE(write_for_script_element(json, [&](std::string_view piece) {
      text += piece;
      return true;
    }));
    BOOST_REQUIRE(text.find('<') == std::string::npos);
    BOOST_REQUIRE(Json::parse(text) == json);
  }
}

BOOST_AUTO_TEST_CASE(stops_at_the_first_piece_that_is_refused) {
  int pieces = 0;
  const Json json{{"a", std::string(2000, 'A')}, {"b", std::string(2000, 'B')}};
  BOOST_TEST(!write_for_script_element(json, [&](std::string_view) { return ++pieces != 2; }));
  BOOST_TEST(pieces == 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::output::page
