// A packed table, against a vector of the same rows.
#include "base/packed_table.hpp"

#include <boost/test/unit_test.hpp>
#include <random>
#include <vector>

namespace hotseam {
namespace {

struct Mixed {
  enum class Colour : uint8_t { red, green };

  uint64_t wide = 0;
  uint32_t optional = UINT32_MAX;
  int32_t negative = -1;
  Colour colour = Colour::green;
  bool flag = false;
  uint16_t narrow = 1;

  static constexpr std::tuple kMembers{&Mixed::wide,   &Mixed::optional, &Mixed::negative,
                                       &Mixed::colour, &Mixed::flag,     &Mixed::narrow};
  bool operator==(const Mixed&) const = default;
};

// Each member is at most so many bits away from its default.
Mixed mixed_at_random(std::mt19937_64& random, uint32_t bits) {
  const auto some = [&] { return bits == 0 || random() % 2 == 0 ? 0 : random() >> (64 - bits); };
  return {some(),
          static_cast<uint32_t>(some() - 1),
          static_cast<int32_t>(some() - 1),
          some() == 0 ? Mixed::Colour::green : Mixed::Colour::red,
          some() != 0,
          static_cast<uint16_t>(some() + 1)};
}

BOOST_AUTO_TEST_SUITE(packed_table)

BOOST_AUTO_TEST_CASE(it_keeps_every_row_through_any_change_and_as_its_members_grow) {
  std::mt19937_64 random(1);
  for (size_t round = 0; round < 20; ++round) {
    std::vector<Mixed> expected(round % 3);
    PackedTable<Mixed> table(expected.size());
    for (uint32_t step = 0; step < 195; ++step) {
      const Mixed row = mixed_at_random(random, step / 3);
      const size_t index = expected.empty() ? 0 : random() % expected.size();
      const auto is_alike = [&](const Mixed& other) { return other.wide % 16 == row.wide % 16 && other.flag; };
      const uint64_t change = expected.empty() ? 9 : random() % 12;
      if (change == 0) {
        table.set(index, expected[index] = row);
      } else if (change == 1) {
        table.set(index, &Mixed::optional, expected[index].optional = row.optional);
      } else if (change == 2) {
        table.erase_if(is_alike);
        std::erase_if(expected, is_alike);
      } else if (change == 3) {
        table.change_each([&](Mixed& each) { each.wide ^= row.wide; });
        for (Mixed& each : expected) each.wide ^= row.wide;
      } else if (change == 4) {
        expected.pop_back();
        table.keep_first(expected.size());
        table = PackedTable<Mixed>(table);
      } else {
        table.push_back(expected.emplace_back(row));
      }
      BOOST_REQUIRE(std::ranges::equal(table, expected));
    }
    BOOST_CHECK_THROW(table.at(expected.size()), std::out_of_range);
  }
}

BOOST_AUTO_TEST_CASE(its_sort_is_stable_whichever_bits_differ) {
  std::mt19937_64 random(2);
  for (uint32_t round = 0; round < 200; ++round) {
    uint64_t mask = random();
    for (size_t i = 0; i < round % 6; ++i) mask &= random();
    const uint64_t fixed = random() & ~mask;
    std::vector<Mixed> expected;
    PackedTable<Mixed> table;
    for (uint32_t i = 0; i < round; ++i) table.push_back(expected.emplace_back(Mixed{(random() & mask) | fixed, i}));
    std::ranges::stable_sort(expected, {}, &Mixed::wide);
    table.sort_by([](const Mixed& row) { return row.wide; });
    BOOST_REQUIRE(std::ranges::equal(table, expected));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam
