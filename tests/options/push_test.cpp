#include <boost/test/unit_test.hpp>
#include <random>

#include "base/push_state.hpp"
#include "options/options.hpp"
#include "options/otel_variables.hpp"
#include "options/push_url.hpp"

namespace hotseam {
namespace {

BOOST_AUTO_TEST_SUITE(push)

BOOST_AUTO_TEST_CASE(a_url_gets_the_path_for_profiles_once) {
  for (const std::string base : {"http://a:4318", "HTTPS://[::1]/otlp", "http://profiles"}) {
    const std::string whole = base + "/v1development/profiles";
    for (const std::string& given : {base, " " + base + "/\r", whole}) BOOST_TEST(*parse_push_url(given) == whole);
  }
  for (const char* bad : {"", "a:4318", "http://", "http:///a", "file:///etc/passwd", "http://a b", "http"})
    BOOST_TEST(!parse_push_url(bad), bad);
}

BOOST_AUTO_TEST_CASE(no_error_repeats_a_credential) {
  for (const char* given : {"push=https://me:secret@a", "push=https://a?key=secret", "push=me:secret@a", "push=secret",
                            "psuh=https://me:secret@a"}) {
    const Result<Options> options = parse_agent_options(given);
    BOOST_TEST((!options && options.error().message.find("secret") == std::string::npos), given);
  }
}

BOOST_AUTO_TEST_CASE(a_bound_needs_a_unit) {
  BOOST_TEST(parse_agent_options("maxsize=500").error().message.ends_with("give a unit, as in 500m"));
  BOOST_TEST(parse_agent_options("maxage=7").error().message.ends_with("give a unit, as in 7d"));
  const SamplingOptions sampling = parse_agent_options("maxsize=2g,maxage=2d,spool=0")->sampling;
  BOOST_CHECK(sampling.most_bytes == 2ULL << 30 && sampling.longest_age_ns == 172'800 * kSecond);
  BOOST_TEST(sampling.spool_bytes == 0U);
}

BOOST_AUTO_TEST_CASE(pairs_read_as_people_paste_them) {
  const OtelPairs expected{{"a", "Bearer x=="}, {"b", "100% %2"}};
  for (const char* list : {"a=Bearer%20x==,b=100% %2", " a = Bearer x== , b=100%25 %2,", "'a=Bearer x==,b=100% %2'"})
    BOOST_CHECK_MESSAGE(*parse_otel_pairs({"V", list}) == expected, list);
  BOOST_TEST(parse_otel_pairs({"V", "a=1,secret"}).error().message.starts_with("item 2 of V is not KEY=VALUE"));
}

BOOST_AUTO_TEST_CASE(any_value_and_any_state_come_back) {
  std::mt19937 random(17);
  for (int round = 0; round < 500; ++round) {
    std::string value(random() % 12, 0);
    std::string coded = "k=";
    for (char& c : value) c = static_cast<char>(random());
    for (const char c : value) coded.append("%") += hex_of_bytes({&c, 1});
    BOOST_REQUIRE(parse_otel_pairs({"V", coded})->front().second == value);
    BOOST_REQUIRE(parse_otel_pairs({"V", coded.substr(0, 2 + random() % coded.size())})->size() == 1);
    const PushState state{random(), random(), random(), random(), random()};
    BOOST_REQUIRE(PushState::parse(state.text()).value_or(PushState{}).text() == state.text());
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam
