// Control groups as the kernel's documentation describes their files.
#include "base/cgroup_memory.hpp"

#include <boost/test/unit_test.hpp>
#include <random>

#include "tests/scratch_dir.hpp"

namespace hotseam {
namespace {

struct Cgroups {
  void put(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root / path).parent_path());
    std::ofstream(root / path) << text << "\n";
  }
  uint64_t room(std::string_view groups, bool has_swap = false) const {
    return CgroupMemory(groups, root.path(), has_swap).room();
  }

  test::ScratchDir root;
};

BOOST_FIXTURE_TEST_SUITE(cgroup_memory, Cgroups)

BOOST_AUTO_TEST_CASE(the_tightest_ancestor_counts_and_caches_are_room) {
  const std::string groups = "0::/a.slice/b:c.service\n";
  put("a.slice/b:c.service/memory.max", "max");
  BOOST_TEST(!CgroupMemory(groups, root.path(), false).is_limited());
  put("a.slice/b:c.service/memory.max", "1000");
  put("a.slice/b:c.service/memory.current", "990");
  put("a.slice/b:c.service/memory.stat",
      "anon 500\nfile 400\nshmem 100\ninactive_file 200\nactive_file 100\nslab_reclaimable 40\nslab_unreclaimable 50");
  BOOST_TEST(room(groups) == 350U);
  put("a.slice/memory.max", "5000");
  put("a.slice/memory.current", "4900");
  BOOST_TEST(room(groups) == 100U);
  put("a.slice/memory.current", "5001");
  BOOST_TEST(room(groups) == 0U);
}

BOOST_AUTO_TEST_CASE(a_container_has_its_group_as_the_root) {
  put("memory.max", "1000");
  put("memory.current", "400");
  BOOST_TEST(room("0::/\n") == 600U);
  BOOST_TEST(room("0::/\n", true) == UINT64_MAX);
  put("memory.swap.max", "0");
  BOOST_TEST(room("0::/\n", true) == 600U);

  const std::string version_1 = "5:cpu,cpuacct:/docker/1f\n4:memory:/docker/1f\n";
  put("memory/memory.limit_in_bytes", "9223372036854771712");
  BOOST_TEST(room(version_1) == UINT64_MAX);
  put("memory/memory.limit_in_bytes", "1000");
  put("memory/memory.usage_in_bytes", "1000");
  put("memory/memory.kmem.usage_in_bytes", "30");
  put("memory/memory.stat", "active_file 1\ninactive_file 2\ntotal_active_file 100\ntotal_inactive_file 200");
  BOOST_TEST(room(version_1) == 330U);
}

BOOST_AUTO_TEST_CASE(any_text_gives_the_limit_or_none) {
  put("memory.max", "1000");
  const std::vector<std::string> pieces{"0::", "4:memory:", "/", "/", "a", ":", "\n", " "};
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string groups = "\n";
    for (uint32_t left = random() % 8; left > 0; --left) groups += pieces[random() % pieces.size()];
    BOOST_REQUIRE_EQUAL(room(groups), groups.find("\n0::/") != std::string::npos ? 1000 : UINT64_MAX);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam
