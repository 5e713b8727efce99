#include <boost/test/unit_test.hpp>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <thread>

#include "agent/events/nativemem/countdown.hpp"
#include "agent/events/nativemem/live_table.hpp"

namespace hotseam::agent {
namespace {

using SmallTable = LiveTable<2>;
constexpr size_t kCapacity = SmallTable::kPlaces;

BOOST_AUTO_TEST_SUITE(nativemem)

BOOST_AUTO_TEST_CASE(the_table_agrees_with_a_map_and_refuses_what_does_not_fit) {
  SmallTable table{};
  std::map<uintptr_t, SmallTable::Place> model;
  std::set<SmallTable::Place> places;
  std::mt19937 random(5);
  size_t refused = 0;
  for (int step = 0; step < 20'000; ++step) {
    const uintptr_t address = 16 * (1 + random() % (2 * kCapacity));
    const auto known = model.find(address);
    BOOST_REQUIRE(table.holds(address) == (known != model.end()));
    if (known != model.end()) {
      BOOST_REQUIRE(table.may_hold(address) && table.take(address) == known->second);
      table.release(known->second);
      places.erase(known->second);
      model.erase(known);
    } else if (const auto place = table.add(address)) {
      BOOST_REQUIRE(*place < kCapacity && places.insert(*place).second);
      model[address] = *place;
    } else {
      ++refused;
    }
  }
  BOOST_TEST(refused > 0U);
  for (const auto& [address, place] : model) table.release(place);
  for (const auto& [address, place] : model) BOOST_REQUIRE(!table.may_hold(address));
}

BOOST_AUTO_TEST_CASE(the_table_grows_and_is_empty_after_a_run) {
  static LiveTable<2, 3> table;
  for (int run = 0; run < 2; ++run) {
    std::map<uintptr_t, SmallTable::Place> model;
    std::set<SmallTable::Place> places;
    for (uintptr_t address = 16; model.size() < 100 * kCapacity; address += 48) {
      BOOST_REQUIRE(!table.holds(address));
      BOOST_REQUIRE(places.insert(model[address] = table.add(address).value()).second);
    }
    // The first half goes, so the second is found past buckets that are empty again.
    std::set<SmallTable::Place> postponed;
    for (size_t taken = 0; const auto& [address, place] : model) {
      BOOST_REQUIRE(table.may_hold(address) && table.take(address) == place && !table.holds(address));
      if (++taken <= model.size() / 2) {
        table.release(place);
      } else if (taken % 2 == 0) {
        table.put_back(place, address);
      } else {
        table.postpone(place);
        postponed.insert(place);
      }
    }
    table.for_each_postponed([&](SmallTable::Place place) { BOOST_REQUIRE(postponed.erase(place) == 1U); });
    BOOST_TEST(postponed.empty());
    table.clear();
  }
}

BOOST_AUTO_TEST_CASE(a_place_is_not_used_again_until_its_free_has_been_told) {
  SmallTable table{};
  const SmallTable::Place first = table.add(4096).value();
  table.postpone(table.take(4096).value());
  BOOST_TEST((!table.holds(4096) && !table.holds(0) && !table.holds(1)));
  const SmallTable::Place second = table.add(4096).value();
  BOOST_TEST(second != first);

  std::vector<SmallTable::Place> postponed;
  table.for_each_postponed([&](SmallTable::Place place) { postponed.push_back(place); });
  BOOST_TEST(postponed == std::vector{first});
  table.release(first);
  table.put_back(table.take(4096).value(), 4096);
  BOOST_TEST(table.take(4096).value() == second);
}

BOOST_AUTO_TEST_CASE(threads_that_share_buckets_keep_their_own_places) {
  SmallTable table{};
  std::atomic<int> wrong = 0;
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (uintptr_t thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&, thread] {
      for (uintptr_t i = 1; i <= 50'000; ++i) {
        const uintptr_t address = 16 * (4 * i + thread);
        const auto place = table.add(address);
        if (!place || table.take(address) != place) ++wrong;
        if (place) table.release(*place);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  BOOST_TEST(wrong == 0);
}

BOOST_AUTO_TEST_CASE(estimates_are_unbiased_even_with_more_threads_than_countdowns) {
  constexpr uint64_t kInterval = 1024;
  constexpr int kCalls = 100'000;
  for (const uintptr_t threads : {1, 100}) {
    for (const uint64_t size : {100, 1000, 5000}) {
      Countdowns<2> countdowns{};
      FirstPoints first_points;
      first_points.seed(size);
      uint64_t estimate = 0;
      for (int call = 0; call < kCalls; ++call) {
        Countdown& countdown = countdowns.find_or_claim((1 + call % threads) << 20, kInterval, first_points);
        if (!countdown.points.passes(size)) estimate += countdown.points.count(size).value();
      }
      BOOST_TEST(std::abs(static_cast<double>(estimate) / static_cast<double>(size * kCalls) - 1) < 0.04);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::agent
