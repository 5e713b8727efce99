// The tree of stacks and the sets of its nodes, against the standard library.
#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <map>
#include <random>
#include <set>

#include "base/subtree.hpp"

namespace hotseam {
namespace {

using Link = std::pair<uint32_t, uint32_t>;  // a parent and a key

// By node.
std::vector<Link> grow_at_random(StackTree& tree, uint32_t steps, std::mt19937& random) {
  std::vector<Link> links(1);
  std::map<Link, uint32_t> nodes;
  for (uint32_t step = 0; step < steps; ++step) {
    const Link link{random() % 2 == 0 ? tree.size() - 1 : random() % tree.size(), random() % 3};
    const auto [node, is_new] = nodes.try_emplace(link, links.size());
    if (is_new) links.push_back(link);
    const bool appends = is_new && random() % 2 == 0;
    BOOST_REQUIRE_EQUAL(appends ? tree.append(link.first, link.second) : tree.child(link.first, link.second),
                        node->second);
  }
  return links;
}

BOOST_AUTO_TEST_SUITE(stack_tree)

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

BOOST_AUTO_TEST_CASE(a_range_adds_its_numbers_and_no_others) {
  constexpr uint32_t kLimit = 200;
  for (uint32_t first = 0; first <= kLimit; ++first) {
    for (uint32_t end = first; end <= kLimit; ++end) {
      NumberSet numbers(kLimit);
      numbers.add_range(first, end);
      BOOST_REQUIRE(numbers.rank_all() == end - first && numbers.rank_of(first) == 0);
      BOOST_REQUIRE(numbers.rank_of(end) == end - first);
    }
  }
}

BOOST_AUTO_TEST_CASE(each_stack_has_one_node_that_keeps_its_parent_and_any_key) {
  std::mt19937 random(3);
  StackTree tree;
  std::vector<Link> links = grow_at_random(tree, 2000, random);
  for (const uint32_t parent : {tree.size() - 1, 1U}) {
    tree.child(parent, UINT32_MAX);
    links.emplace_back(parent, UINT32_MAX);
  }
  BOOST_REQUIRE_EQUAL(tree.size(), links.size());
  for (uint32_t node = 0; node < tree.size(); ++node)
    BOOST_REQUIRE(Link(tree.parent(node), tree.key(node)) == links[node]);
}

BOOST_AUTO_TEST_CASE(a_subtree_has_the_ways_to_its_ends_in_preorder) {
  std::mt19937 random(4);
  for (uint32_t round = 0; round < 200; ++round) {
    StackTree tree;
    const std::vector<Link> links = grow_at_random(tree, round, random);
    NumberSet ends(tree.size());
    // Preorder is the order of the paths of nodes from the root.
    std::set<std::vector<uint32_t>> paths;
    for (uint32_t left = random() % 10; left > 0; --left) {
      std::vector<uint32_t> path;
      const uint32_t end = random() % tree.size();
      ends.add(end);
      for (uint32_t node = end; node != StackTree::kRoot; node = links[node].first) path.insert(path.begin(), node);
      for (; !path.empty(); path.pop_back()) paths.insert(path);
    }
    const Subtree subtree(tree, ends);
    BOOST_REQUIRE_EQUAL(subtree.size(), paths.size());
    auto path = paths.begin();
    subtree.walk([&](uint32_t node, uint32_t key, uint32_t depth) {
      BOOST_REQUIRE(path != paths.end() && node == path->back() && key == links[node].second && depth == path->size());
      BOOST_REQUIRE(key < subtree.key_limit() && subtree.has_key(key));
      ++path;
    });
    BOOST_REQUIRE(path == paths.end());
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam
