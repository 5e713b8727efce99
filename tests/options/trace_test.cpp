#include "options/trace.hpp"
#include "options/options.hpp"

#include <boost/test/unit_test.hpp>
#include <random>

namespace hotseam {
namespace {

bool traces(std::string_view text, std::string_view type, std::string_view method, std::string_view signature = "()V") {
  const Result<Trace> trace = parse_trace(text);
  BOOST_REQUIRE_MESSAGE(trace, text);
  return trace->matches_class(type) && trace->matches_method(method, signature);
}

BOOST_AUTO_TEST_SUITE(trace_patterns)

BOOST_AUTO_TEST_CASE(match_as_people_write_them) {
  for (const char* text :
       {"Shop.pay", "com.acme.Shop.pay", "com/acme/Shop.pay", "com.*.Sh*.p*", "*.pay", "Shop.pay:5ms"}) {
    BOOST_TEST(traces(text, "com/acme/Shop", "pay"), text);
  }
  for (const char* text : {"hop.pay", "acme.Shop.pay", "Shop.pa", "Shop.pay(I)V"}) {
    BOOST_TEST(!traces(text, "com/acme/Shop", "pay"), text);
  }
  BOOST_TEST(traces("Shop.pay(Ljava/lang/String;)", "Shop", "pay", "(Ljava/lang/String;)V"));
}

BOOST_AUTO_TEST_CASE(need_a_class_a_method_and_a_time_that_can_be_read) {
  for (const char* text : {"", "pay", "Shop.", ".pay", "*.*", "Shop.pay:", "Shop.pay:soon"})
    BOOST_TEST(!parse_trace(text), text);
}

BOOST_AUTO_TEST_CASE(bring_cpu_time_by_the_cheapest_clock_unless_it_is_asked_for) {
  const Options alone = *parse_agent_options("trace=Shop.pay");
  BOOST_TEST((alone.view.event == Event::spans && alone.sampling.events.has(Event::cpu)));
  BOOST_TEST((alone.sampling.clock == CpuClock::cheapest));
  for (const char* text : {"event=spans,cpu,trace=Shop.pay", "trace=Shop.pay,interval=1ms"}) {
    BOOST_TEST((parse_agent_options(text)->sampling.clock == CpuClock::best), text);
  }
}

BOOST_AUTO_TEST_CASE(any_text_is_refused_or_reads_the_same_again) {
  constexpr std::string_view kLetters = "aB./*$(:);5ms <";
  std::mt19937 random(15);
  for (int round = 0; round < 5000; ++round) {
    std::string text(random() % 12, ' ');
    for (char& letter : text) letter = kLetters[random() % kLetters.size()];
    const Result<Trace> trace = parse_trace(text);
    if (!trace) continue;
    const Result<Trace> again = parse_trace(trace->text + ":1ms");
    BOOST_REQUIRE_MESSAGE(again && again->class_pattern == trace->class_pattern, text);
    BOOST_REQUIRE(again->method_pattern == trace->method_pattern && again->shortest_ns == 1'000'000);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam
