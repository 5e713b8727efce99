// Stacks of locations become stacks of frames. The expected ones are spelled out and compared as lists.
#include "profile/expansion.hpp"

#include <boost/test/unit_test.hpp>
#include <random>
#include <set>

namespace hotseam {
namespace {

using Keys = std::vector<uint32_t>;

Keys keys_from_root(const StackTree& tree, uint32_t node) {
  Keys keys;
  for (; node != StackTree::kRoot; node = tree.parent(node)) keys.insert(keys.begin(), tree.key(node));
  return keys;
}

BOOST_AUTO_TEST_SUITE(expansion)

BOOST_AUTO_TEST_CASE(each_stack_gets_its_frames_and_no_node_is_spare_or_doubled) {
  constexpr uint32_t kMarker = 99;
  std::mt19937 random(1);
  for (uint32_t round = 0; round < 200; ++round) {
    // With so few frames, many locations begin or end alike.
    std::vector<Keys> frames_of(1 + random() % 8);
    for (Keys& frames : frames_of) {
      for (uint32_t left = 1 + random() % 3; left > 0; --left) frames.push_back(random() % 3);
    }
    StackTree packed;
    for (uint32_t i = 0; i < round; ++i) {
      const uint32_t parent = random() % 2 == 0 ? packed.size() - 1 : random() % packed.size();
      packed.child(parent, random() % frames_of.size());
    }
    const auto add_frames = [&](uint32_t key, Keys& out) {
      out.insert(out.end(), frames_of[key].begin(), frames_of[key].end());
    };
    StackTree result;
    std::set<Keys> prefixes{{}};
    for (const Keys& start : {Keys{}, Keys{kMarker}}) {
      Keys wanted(1 + random() % 30);
      for (uint32_t& stack : wanted) stack = random() % packed.size();
      NumberSet ends(packed.size());
      for (const uint32_t stack : wanted) ends.add(stack);
      const uint32_t base = start.empty() ? StackTree::kRoot : result.child(StackTree::kRoot, kMarker);
      const NumberMap got = expand_stacks({packed, add_frames}, ends, result, base);
      for (const uint32_t stack : wanted) {
        Keys expected = start;
        for (const uint32_t key : keys_from_root(packed, stack)) add_frames(key, expected);
        BOOST_REQUIRE(keys_from_root(result, got.of(stack)) == expected);
        for (; !expected.empty(); expected.pop_back()) prefixes.insert(expected);
      }
    }
    BOOST_REQUIRE_EQUAL(result.size(), prefixes.size());
    for (uint32_t node = 1; node < prefixes.size(); ++node) {
      BOOST_REQUIRE_EQUAL(result.child(result.parent(node), result.key(node)), node);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam
