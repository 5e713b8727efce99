// The views `tree` and `callers`, and `require`. The figures follow from the table in server_recording.hpp.
#include "output/text/tree.hpp"

#include <boost/test/unit_test.hpp>
#include <random>

#include "base/text.hpp"
#include "tests/output/has.hpp"
#include "tests/output/render.hpp"
#include "tests/output/server_recording.hpp"

namespace hotseam::output {
namespace {

using test::has;

std::string server_text(const ViewOptions& options) {
  return test::render(test::server_recording(), options, Format::text);
}

BOOST_AUTO_TEST_SUITE(text_trees)

BOOST_AUTO_TEST_CASE(a_small_tree_is_whole_and_the_heaviest_comes_first) {
  BOOST_CHECK_EQUAL(server_text({.simple = true, .tree = true}),
                    "CPU profile: 1,000 samples\n"
                    "samples  total   self  function\n"
                    "    450  45.0%         Thread.run\n"
                    "    450  45.0%         | ThreadPoolExecutor.runWorker\n"
                    "    450  45.0%         |   Shop.handle\n"
                    "    200  20.0%         |     String.format\n"
                    "    200  20.0%  20.0%  |     | Formatter.parse\n"
                    "    120  12.0%         |     Shop$$Lambda.apply\n"
                    "    120  12.0%  12.0%  |     | Cart.total\n"
                    "     60   6.0%         |     Socket.write\n"
                    "     60   6.0%   6.0%  |     | write\n"
                    "     40   4.0%   4.0%  |     itable stub\n"
                    "     30   3.0%         |     HashMap.forEach\n"
                    "     30   3.0%   3.0%  |       Cart.lambda\n"
                    "    400  40.0%         CompileBroker::invoke_compiler_on_method\n"
                    "    400  40.0%  40.0%  | C2Compiler::compile_method\n"
                    "    150  15.0%  15.0%  G1ParScanThreadState::trim_queue\n"
                    "[+N] folds N frames; small calls are left out. --rows N shows more.\n");
}

BOOST_AUTO_TEST_CASE(a_short_tree_folds_chains_and_drops_what_is_small) {
  const std::string text = server_text({.tree = true, .rows = 10});
  BOOST_TEST(has(text, "| a/Shop.handle\n    200  20.0%  20.0%  |   [+1] java/util/Formatter.parse\n"));
  BOOST_TEST(!has(text, "itable"));
}

BOOST_AUTO_TEST_CASE(the_jit_is_split_by_method_only_on_request) {
  BOOST_TEST(
      has(server_text({.tree = true, .group_by = "compiling"}), "250  25.0%         | [compiling a/Shop.handle]\n"));
  BOOST_TEST(has(server_text({.tree = true, .include = {"[compiling *handle]"}}), "CPU profile: 250 samples, which"));
  BOOST_TEST(!has(test::render(test::server_recording(), {}, Format::svg), "compiling"));
  BOOST_TEST(has(test::render(test::server_recording(), {}, Format::collapsed), "[compiling a/Shop.handle]"));
}

BOOST_AUTO_TEST_CASE(idle_threads_are_shown_on_request) {
  const std::string working = server_text({.event = Event::wall, .tree = true});
  BOOST_TEST(working.starts_with("Wall-clock profile: 1,000 samples\nIdle threads and hotseam's own have 83.3%"),
             working);
  BOOST_TEST(!has(working, "getTask"));
  BOOST_TEST(has(server_text({.event = Event::wall, .tree = true, .idle = true}), "getTask"));
}

BOOST_AUTO_TEST_CASE(any_tree_fits_its_screen_and_has_its_heaviest_leaf) {
  std::mt19937 random(14);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a test must repeat
  for (int round = 0; round < 60; ++round) {
    test::StackBuilder b;
    std::vector<uint32_t> sites(40);
    for (size_t i = 0; i < sites.size(); ++i) {
      sites[i] = b.site("com/acme/größe/Warehouse" + std::string(i, 'x') + ".run" + std::string(i, 'y') + ":1");
    }
    for (uint32_t left = 1 + random() % 300; left != 0; --left) {
      const uint32_t stack = b.stack({sites[random() % 40], sites[random() % 3]}, random() % b.recording.stacks.size());
      b.recording.samples.push_back({.count = 1 + static_cast<uint32_t>(random() % 3), .stack = stack});
    }
    b.recording.samples.push_back(
        {.count = 1000, .stack = b.stack({sites[0], b.stub("heavy")}, b.recording.samples.back().stack)});
    const ViewOptions options{.reverse = round % 3 == 1,
                              .tree = round % 3 != 2,
                              .callers = round % 3 == 2 ? "Warehouse.run" : "",
                              .rows = 20 + static_cast<uint32_t>(random() % 40),
                              .width = 80 + static_cast<uint32_t>(random() % 60)};
    const std::string text = test::render(b.recording, options, Format::text);
    BOOST_TEST(std::ranges::count(text, '\n') <= options.rows, text);
    for (const std::string_view line : split(text, '\n'))
      BOOST_TEST((line.size() <= options.width && printable(line) == line), line);
    BOOST_TEST(has(text, " heavy\n"));
  }
}

BOOST_AUTO_TEST_CASE(callers_callees_and_lines_count_a_recursion_once) {
  test::StackBuilder b;
  b.cpu({"A.main:1", "Tree.walk:5", "Tree.walk:5", "Tree.walk:7"}, 30);
  b.cpu({"A.main:2", "B.load:3", "Tree.walk:5", "Tree.walk:6", "java/util/Map.get:9"}, 20);
  b.cpu({"A.main:4", "Tree.walker:1"}, 50);
  const std::string text = test::render(b.recording, {.callers = "Tree.walk"}, Format::text);
  BOOST_TEST(has(text,
                 "Tree.walk: total 50.0%, self 30.0%\n\n"
                 "samples  total         called by\n"
                 "     30  30.0%         A.main\n"
                 "     20  20.0%         B.load\n"
                 "     20  20.0%           A.main\n\n"
                 "samples  total   self  calls\n"
                 "     20  20.0%  20.0%  java/util/Map.get\n\n"
                 "samples  total   self  its lines\n"
                 "     30  30.0%  30.0%  Tree.java:7\n"
                 "     20  20.0%         Tree.java:6\n"));
  BOOST_TEST(has(test::render(b.recording, {.callers = "a"}, Format::text),
                 "A.main: total 100.0%, self 0.0%\nIt is the largest match. Others: Tree.walk"));
}

BOOST_AUTO_TEST_CASE(a_function_that_is_not_there_is_an_error) {
  const Profile profile = build_profile(test::server_recording());
  BOOST_CHECK(check_callers(profile, {.callers = "handle"}));
  BOOST_TEST(has(check_callers(profile, {.callers = "hendle"}).error().message,
                 "no function with samples has a name like 'hendle'"));
  BOOST_TEST(has(check_callers(profile, {.event = Event::wall, .callers = "getTask"}).error().message, "add --idle"));
}

BOOST_AUTO_TEST_CASE(every_required_pattern_must_match) {
  const View view = test::view_of(test::server_recording());
  const auto count = [&](const ViewOptions& options) { return select_samples(view, options).count; };
  BOOST_CHECK_EQUAL(count({.require = {"Shop.handle", "*Cart*"}}), 150U);
  BOOST_CHECK_EQUAL(count({.require = {"*Cart*", "*format"}}), 0U);
  BOOST_CHECK_EQUAL(count({.include = {"*Cart*", "*format"}, .require = {"java.util.*Map.*"}}), 30U);
  BOOST_CHECK_EQUAL(count({.threads = true, .require = {"http-1", "Shop.handle"}, .exclude = {"write"}}), 240U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::output
