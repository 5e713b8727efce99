// The radix sort and the set of numbers, against the standard library.
#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <random>
#include <set>

#include "base/number_set.hpp"
#include "base/radix_sort.hpp"

namespace hotseam {
namespace {

BOOST_AUTO_TEST_SUITE(sorting)

BOOST_AUTO_TEST_CASE(the_radix_sort_is_stable_whichever_bits_differ) {
  std::mt19937_64 random(1);
  using Value = std::pair<uint64_t, size_t>;
  for (size_t round = 0; round < 200; ++round) {
    uint64_t mask = random();
    for (size_t i = 0; i < round % 6; ++i) mask &= random();
    const uint64_t fixed = random() & ~mask;
    std::vector<Value> values(round);
    for (size_t i = 0; i < round; ++i) values[i] = {(random() & mask) | fixed, i};
    std::vector<Value> expected = values;
    std::ranges::stable_sort(expected, {}, &Value::first);
    radix_sort(values, [](const Value& value) { return value.first; });
    BOOST_REQUIRE(values == expected);
  }
}

BOOST_AUTO_TEST_CASE(a_number_set_ranks_its_members_and_visits_those_added_on_the_way) {
  std::mt19937 random(2);
  for (uint32_t limit = 1; limit < 300; ++limit) {
    NumberSet numbers(limit);
    std::set<uint32_t> expected;
    for (int i = 0; i < 10; ++i) {
      uint32_t number = random() % limit;
      numbers.add(number);
      for (expected.insert(0); number != 0; number = number * 2 / 3) expected.insert(number);
    }
    std::vector<uint32_t> visited;
    numbers.for_each_falling([&](uint32_t number) {
      visited.push_back(number);
      numbers.add(number * 2 / 3);
    });
    BOOST_REQUIRE(std::equal(visited.begin(), visited.end(), expected.rbegin(), expected.rend()));
    BOOST_REQUIRE_EQUAL(numbers.rank_all(), expected.size());
    uint32_t rank = 0;
    for (uint32_t number = 0; number < limit; rank += expected.count(number++)) {
      BOOST_REQUIRE(numbers.has(number) == expected.contains(number) && numbers.rank_of(number) == rank);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam
