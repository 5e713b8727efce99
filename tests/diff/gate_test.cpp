// Groups of runs.
#include <boost/test/unit_test.hpp>
#include <random>

#include "output/diff/groups.hpp"
#include "output/diff/tables.hpp"
#include "tests/diff/diff_shell.hpp"
#include "tests/output/has.hpp"

namespace hotseam::gate {
namespace {

using test::DiffShell;
using test::has;

// 2,000 functions, of which the nth takes 1/n of the first's time, in about 1,000 samples.
struct Program {
  double pace_deviation = 0.05;  // of the machine, from run to run
  double added = 0;              // samples in a new function
  double factor = 1;             // on everything
  std::string first = "f1";

  Digest run(std::mt19937_64& random, int number) const {
    Digest digest{.name = std::to_string(number), .quantum = 1};
    digest.summary.run.pid = number;
    const double pace = std::lognormal_distribution(0.0, pace_deviation)(random) * factor;
    const auto add = [&](const std::string& name, double mean) {
      // The JIT's choices make each function vary by itself too.
      const int samples =
          std::poisson_distribution(mean * pace * std::lognormal_distribution(0.0, 0.1)(random))(random);
      if (samples != 0) digest.functions[name] = samples;
      digest.total += samples;
    };
    add(first, 122);
    for (int n = 2; n <= 2000; n += n < 100 ? 1 : 10) add("f" + std::to_string(n), (n < 100 ? 122.0 : 1220.0) / n);
    if (added != 0) add("planted", added);
    return digest;
  }
};

Outcome outcome_of(const Program& before, const Program& after, std::mt19937_64& random, int runs = 5) {
  Groups groups;
  for (int i = 0; i < runs; ++i) {
    groups[0].push_back(before.run(random, i));
    groups[1].push_back(after.run(random, i));
  }
  return *compare(groups, 0.05);
}

int failures_in(int comparisons, const Program& before, const Program& after, int runs = 5) {
  std::mt19937_64 random(16);
  int failures = 0;
  for (int i = 0; i < comparisons; ++i) failures += outcome_of(before, after, random, runs).is_regression() ? 1 : 0;
  return failures;
}

BOOST_AUTO_TEST_SUITE(groups)

BOOST_AUTO_TEST_CASE(the_quantiles_are_those_of_the_tables, *boost::unit_test::tolerance(0.001)) {
  BOOST_TEST(t_quantile(0.05, 1) == 6.314);
  BOOST_TEST(t_quantile(0.025, 2) == 4.303);
  BOOST_TEST(t_quantile(0.01, 7) == 2.998);
  BOOST_TEST(t_quantile(0.0005, 8) == 5.041);
  BOOST_TEST(t_quantile(0.025, 120) == 1.980);
}

BOOST_AUTO_TEST_CASE(the_same_program_seldom_fails_and_a_planted_function_nearly_always) {
  BOOST_TEST(failures_in(60, {0.1}, {0.1}) <= 3);
  BOOST_TEST(failures_in(20, {0.1}, {.pace_deviation = 0.1, .added = 150}) >= 19);
  std::mt19937_64 random(1);
  BOOST_TEST(outcome_of({}, {.added = 150}, random).culprits.at(0).row.name == "planted");
}

BOOST_AUTO_TEST_CASE(a_new_name_a_gain_and_a_small_loss_do_not_fail) {
  BOOST_TEST(failures_in(10, {}, {.first = "renamed"}) == 0);
  BOOST_TEST(failures_in(10, {.added = 300}, {}) == 0);
  BOOST_TEST(failures_in(10, {0.001}, {.pace_deviation = 0.001, .added = 20}) == 0);
}

BOOST_AUTO_TEST_CASE(the_runs_that_it_asks_for_catch_what_it_says) {
  std::mt19937_64 random(2);
  const Outcome outcome = outcome_of({}, {}, random);
  BOOST_REQUIRE(outcome.catchable > 0.1 && outcome.runs_needed > 5U);
  BOOST_TEST(has(output::diff::write_groups_text(outcome, 3), std::to_string(outcome.runs_needed) + " runs a side"));
  const int runs = static_cast<int>(outcome_of({}, {}, random, 40).runs_needed);
  BOOST_TEST(failures_in(20, {}, {.factor = 1.1}, runs) >= 17);
}

BOOST_AUTO_TEST_CASE(a_changing_pace_drops_out_only_if_the_runs_took_turns) {
  const auto failures = [](double factor, bool takes_turns) {
    std::mt19937_64 random(3);
    int count = 0;
    for (int comparison = 0; comparison < 20; ++comparison) {
      Groups groups;
      for (int i = 0; i < 5; ++i) {
        const double pace = 8 * std::lognormal_distribution(0.0, 0.25)(random);
        for (const int side : {0, 1}) {
          Digest run = Program{.pace_deviation = 0.001, .factor = side == 0 ? pace : pace * factor}.run(random, i);
          run.summary.run.start_unix_ns = takes_turns ? 2 * i + (side + i) % 2 : 5 * side + i;
          groups[side].push_back(std::move(run));
        }
      }
      if (comparison % 2 == 0) std::ranges::reverse(groups[1]);
      const Outcome outcome = *compare(groups, 0.05);
      BOOST_TEST(outcome.is_paired == takes_turns);
      count += outcome.is_regression() ? 1 : 0;
    }
    return count;
  };
  BOOST_TEST(failures(1, true) <= 1);
  BOOST_TEST(failures(1.15, true) >= 19);
  BOOST_TEST(failures(1.15, false) <= 5);
}

BOOST_AUTO_TEST_CASE(a_name_stays_text_in_markdown) {
  using output::diff::markdown_table;
  BOOST_TEST(markdown_table({{"n", "verdict", "name"}, {"1", "noise", "a|`b` <i>@you"}}) ==
             "| n | verdict | name |\n|--:|---|---|\n| 1 | noise | `` a\\|`b` <i>@you `` |\n");
}

BOOST_FIXTURE_TEST_CASE(the_command_exits_with_3_and_refuses_what_would_mislead, DiffShell) {
  for (int i = 1; i <= 3; ++i) {
    const std::string parse = "main;Shop.parse " + std::to_string(1000 + 7 * i) + "\nmain;Shop.price ";
    BOOST_REQUIRE(replace_file(dir / ("a" + std::to_string(i)), parse + "1000\n"));
    BOOST_REQUIRE(replace_file(dir / ("b" + std::to_string(i)), parse + "1400\n"));
  }
  BOOST_TEST(run("diff --before a1 a2 a3 --after b1 b2 b3 --fail-above 5% -f gate.md") == 3, err);
  BOOST_TEST(has(test::contents_of(dir / "gate.md"), "### Regression of 19.9%, which is above 5.0%"));
  BOOST_TEST(has(test::contents_of(dir / "gate.md"), "- `Shop.price`: +19.9%, from 1,000 to 1,400\n"));
  BOOST_TEST(run("diff --before a1 a2 a3 --after b1 b2 b3 --json") == 0, err);
  BOOST_TEST(has(out, R"({"regression":true,)"));
  BOOST_TEST(run("diff --before a1 a2 a3 --after b1 b2 b3 --fail-above 25%") == 0, err);
  BOOST_TEST(run("diff --before b1 b2 b3 --after a1 a2 a3 --fail-above 0%") == 0, err);
  BOOST_TEST(run("diff --before a1 a1 --after a2 a3") == 0, err);
  BOOST_TEST(has(out, "'a1' is a run that its side has already"));
  BOOST_TEST(run("diff a1 b1 --markdown") == 0, err);
  BOOST_TEST(has(out, "| `Shop.price` |\n"));
  for (const auto& [arguments, message] :
       {std::pair("a1 b1 --fail-above 5%", "name each run after --before or --after"),
        {"--before a1 a2", "name each run after"},
        {"--before a1 --after b1", "one run a side does not show"},
        {"--before a1 a2 --after b1 --fail-above 0.05", "as in 5%"},
        {"--before a1 a2 --after b1 --fail-above nan%", "as in 5%"},
        {"--before a1 a2 --after b1 -f d.html", "merge each group"},
        {"--before a1 a2 --after b1 --summary -f b1", "would replace"},
        {"--before a1 a2 --after b1 --per-second", "how long it took"}}) {
    BOOST_TEST(run(std::string("diff ") + arguments) == 1, arguments);
    BOOST_TEST(has(err, message));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::gate
