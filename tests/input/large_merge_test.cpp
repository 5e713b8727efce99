#include <boost/test/unit_test.hpp>
#include <random>

#include "recording/merge.hpp"
#include "recording/narrow.hpp"
#include "tests/output/recording_builder.hpp"
#include "tests/output/render.hpp"

namespace hotseam::recording {
namespace {

// Ten seconds of 2 threads, with 12 kinds of sample and a trap.
Recording period_of_a_loop(uint32_t number, std::mt19937& random) {
  test::RecordingBuilder b;
  Recording& period = b.recording;
  period.threads = {{1, "a"}, {2, "b"}};
  period.run.file_name = std::to_string(number);
  period.run.duration_ns = 10 * kSecond;
  period.run.start_unix_ns = static_cast<int64_t>((1'700'000'000 + 10 * uint64_t{number}) * kSecond);
  period.run.events.set(Event::lock, 1);
  period.run.events.set(Event::deopt);
  const uint32_t price = b.java(Tier::c2, {{{"Shop", "price", "()V", "Shop.java"}, 100 + number}});
  const std::array<uint32_t, 3> stacks{b.stack({b.stub("x")}), b.stack({b.stub("y")}), b.stack({b.stub("z")})};
  for (uint64_t time_ns = 0; time_ns < 10 * kSecond; time_ns += 40 * kMillisecond) {
    if (time_ns == 4 * kSecond) b.deopt(time_ns, {price}, DeoptKind::trap, price, number, "null_check", "none");
    const uint64_t wait_ns = random() % 2 == 0 ? 0 : 1 + random() % std::min(time_ns + 1, kSecond);
    period.samples.push_back({.time_ns = time_ns,
                              .thread = static_cast<uint32_t>(random() % 2),
                              .count = static_cast<uint32_t>(1 + random() % 3),
                              .stack = stacks.at(random() % 3),
                              .event = wait_ns == 0 ? Event::cpu : Event::lock,
                              .amount = wait_ns,
                              .duration_ns = wait_ns});
  }
  return period;
}

std::string all_stacks(Recording merged, const ViewOptions& window) {
  BOOST_REQUIRE(narrow(merged, window));
  std::string text;
  for (const Event event : {Event::cpu, Event::lock, Event::deopt})
    text += test::render(merged, {.event = event, .threads = true, .total = true, .lines = true}, Format::collapsed);
  return text;
}

BOOST_AUTO_TEST_SUITE(large_merge)

BOOST_AUTO_TEST_CASE(outlines_and_joined_samples_give_the_same_totals_in_any_window) {
  std::mt19937 random(17);
  std::vector<Recording> periods;
  std::vector<Recording> outlines;
  outlines.reserve(20);
  for (uint32_t number = 0; number < 20; ++number)
    outlines.push_back(outline_of(periods.emplace_back(period_of_a_loop(number, random))));
  const Recording exact = *merge(periods);
  BOOST_TEST((exact.samples.size() == 5020U && exact.degradations.empty()));
  const auto read_again = [&](const std::string& name) -> Result<Recording> { return periods.at(std::stoul(name)); };
  for (int round = 0; round < 8; ++round) {
    ViewOptions window;
    if (round != 0) window = {.from_ns = random() % 1000 * 100 * kMillisecond, .to_ns = 100 * kSecond + random() * 20};
    const Recording joined = *merge(outlines, {read_again, &window, 200});
    BOOST_TEST(joined.samples.size() < 700U);
    BOOST_TEST(std::ranges::is_sorted(joined.samples, {}, &Sample::time_ns));
    BOOST_TEST((round != 0 || joined.degradations.at(0).code.kind().code == "times-joined"));
    BOOST_TEST(all_stacks(joined, window) == all_stacks(exact, window));
  }
  periods[7].run.duration_ns += 1;
  BOOST_TEST(merge(outlines, {read_again}).error().message.starts_with("'7' has changed"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::recording
