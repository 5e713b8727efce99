#include <boost/test/unit_test.hpp>
#include <cmath>
#include <random>

#include "base/file.hpp"
#include "output/diff/wording.hpp"
#include "output/diff/writers.hpp"
#include "profile/import/import.hpp"
#include "recording/encode.hpp"
#include "tests/diff/diff_shell.hpp"
#include "tests/output/has.hpp"
#include "tests/output/recording_builder.hpp"
#include "tests/output/server_recording.hpp"
#include "tests/scratch_dir.hpp"

namespace hotseam::output::diff {
namespace {

using recording::Recording;
using test::DiffShell;
using test::has;

constexpr const char* kHigher = "higher in this run";
constexpr const char* kLower = "lower in this run";

Comparison compared(Recording a, Recording b, const Settings& settings = {}) {
  Result<Comparison> comparison =
      compare({{{"a", build_profile(std::move(a))}, {"b", build_profile(std::move(b))}}}, settings);
  BOOST_REQUIRE_MESSAGE(comparison, (comparison ? "" : comparison.error().message));
  return std::move(*comparison);
}

std::string refusal(Recording a, Recording b, const Settings& settings) {
  const Result<Comparison> comparison =
      compare({{{"a", build_profile(std::move(a))}, {"b", build_profile(std::move(b))}}}, settings);
  return comparison ? "it was accepted" : comparison.error().message;
}

Recording imported(const std::string& text) {
  return input::import_collapsed(text, "file")->recording;
}

const Change& row(const Comparison& comparison, std::string_view table, std::string_view name) {
  for (const Table& each : comparison.tables) {
    for (const Row& candidate : each.rows) {
      if (each.id == table && candidate.name == name) return candidate.change;
    }
  }
  throw std::runtime_error("no row " + std::string(name) + " in:\n" + write_text(comparison, 100));
}

std::string verdict(const Comparison& comparison, std::string_view table, std::string_view name) {
  return std::string(verdict_text(comparison, row(comparison, table, name)));
}

bool any_changed(const Comparison& comparison) {
  const auto changed = [&](const Change& change) { return comparison.judgement(change).verdict <= Verdict::follows; };
  bool found = std::any_of(comparison.graph.changes.begin(), comparison.graph.changes.end(), changed);
  for (const Table& table : comparison.tables) {
    for (const Row& each : table.rows) found |= changed(each.change);
  }
  return found;
}

// A program of 12 functions, of which the nth starts something 1/n as often as the first. It runs for 10 s.
struct Model {
  double events = 600;       // expected in all
  uint32_t burst = 1;        // samples that each event gives
  uint64_t gap_ns = 0;       // between them
  uint32_t count = 1;        // of every third sample
  bool has_sizes = false;    // allocations, mostly small, but some 100 times as large
  double second_factor = 1;  // the planted change, in f2

  Recording run(std::mt19937_64& random) const {
    constexpr int kFunctions = 12;
    constexpr double kHarmonicSum = 3.103;
    const auto uniform = [&] { return (static_cast<double>(random() >> 11) + 0.5) / (uint64_t{1} << 53); };
    test::RecordingBuilder b;
    b.recording.run.events.set(Event::cpu, std::llround(6e9 / events));
    b.recording.run.duration_ns = 10'000'000'000;
    const uint32_t root = b.stack({b.stub("main")});
    for (int n = 1; n <= kFunctions; ++n) {
      const uint32_t stack = b.stack({b.stub("f" + std::to_string(n))}, root);
      const double rate = events / n / kHarmonicSum * (n == 2 ? second_factor : 1);
      for (double time = -std::log(uniform()) / rate; time < 1; time -= std::log(uniform()) / rate) {
        recording::Sample sample{.time_ns = static_cast<uint64_t>(time * 1e10),
                                 .count = random() % 3 == 0 ? count : 1,
                                 .stack = stack,
                                 .event = has_sizes ? Event::alloc : Event::cpu,
                                 .amount = static_cast<uint64_t>(3e5 / events / std::max(uniform(), 0.01))};
        for (uint32_t i = 0; i < burst; ++i) {
          b.recording.samples.push_back(sample);
          sample.time_ns = (sample.time_ns + gap_ns) % b.recording.run.duration_ns;
        }
      }
    }
    return b.recording;
  }
};

// In how many of `runs` seeded pairs `happens` holds.
template <class Predicate>
int times_in(int runs, const Model& a, const Model& b, Basis basis, Predicate happens) {
  std::mt19937_64 random(6);
  const Settings settings{.options = {.event = a.has_sizes ? Event::alloc : Event::cpu}, .basis = basis};
  int times = 0;
  for (int i = 0; i < runs; ++i) {
    Recording first = a.run(random);
    times += happens(compared(std::move(first), b.run(random), settings)) ? 1 : 0;
  }
  return times;
}

BOOST_AUTO_TEST_SUITE(comparing)

BOOST_AUTO_TEST_CASE(equal_programs_raise_false_alarms_at_no_more_than_the_stated_rate) {
  constexpr int kRuns = 60;
  const std::vector<std::pair<Model, Model>> pairs{
      {{.events = 300}, {.events = 300}},
      {{.events = 20}, {.events = 600}},  // another interval
      {{.events = 300, .count = 20}, {.events = 300, .count = 20}},
      {{.events = 300, .has_sizes = true}, {.events = 300, .has_sizes = true}},
      {{.events = 30, .burst = 15}, {.events = 30, .burst = 15}},
      {{.events = 30, .burst = 20, .gap_ns = 20'000'000}, {.events = 30, .burst = 20, .gap_ns = 20'000'000}},
      {{.events = 40, .has_sizes = true}, {.events = 600, .has_sizes = true}},
  };
  for (size_t i = 0; i < pairs.size(); ++i) {
    for (const Basis basis : {Basis::share, Basis::absolute}) {
      const int alarms = times_in(kRuns, pairs[i].first, pairs[i].second, basis, any_changed);
      BOOST_TEST(alarms <= kRuns * kFalseAlarmRate, "pair " << i << ", " << basis_id(basis) << ": " << alarms);
    }
  }
}

BOOST_AUTO_TEST_CASE(bursts_would_fool_a_test_of_sampling_alone) {
  const Model bursts{.events = 30, .burst = 15};
  const auto is_unsure = [](const Comparison& each) { return verdict(each, "totals", "f1") == "unsure"; };
  BOOST_TEST(times_in(20, bursts, bursts, Basis::absolute, is_unsure) >= 4);
}

BOOST_AUTO_TEST_CASE(a_planted_change_is_found_and_the_rest_is_not_blamed) {
  const auto only_f2 = [](const Comparison& each) {
    const std::vector<Row>& rows = std::find_if(each.tables.begin(), each.tables.end(), [](const Table& table) {
                                     return table.id == "functions";
                                   })->rows;
    return verdict(each, "functions", "f2") == kHigher && rows[0].name == "f2" &&
           each.judgement(rows[1].change).verdict != Verdict::changed;
  };
  for (const Basis basis : {Basis::share, Basis::absolute, Basis::per_second}) {
    BOOST_TEST(times_in(10, {.events = 1500}, {.events = 2500, .second_factor = 2.2}, basis, only_f2) >= 9);
  }
}

BOOST_AUTO_TEST_CASE(a_long_phase_of_the_program_is_no_burst) {
  const auto run = [](uint64_t loading) {
    test::RecordingBuilder b;
    const Both<uint32_t> stacks{b.stack({b.stub("load")}), b.stack({b.stub("serve")})};
    for (uint64_t i = 0; i < loading + 1000; ++i) {
      b.recording.samples.push_back({.time_ns = i * 10'000'000, .stack = stacks[i < loading ? 0 : 1]});
    }
    return b.recording;
  };
  const Comparison comparison = compared(run(1000), run(2000), {.basis = Basis::absolute});
  BOOST_TEST(verdict(comparison, "functions", "load") == kHigher);
  BOOST_TEST(verdict(comparison, "functions", "serve") == "noise");
}

BOOST_AUTO_TEST_CASE(stalls_of_the_whole_program_do_not_hide_a_change_in_its_work) {
  const auto run = [](uint64_t pricing) {
    test::RecordingBuilder b;
    const Both<uint32_t> stacks{b.stack({b.stub("price")}), b.stack({b.stub("parse")})};
    for (uint64_t i = 0; i < 600 * (pricing + 2); ++i) {
      b.recording.samples.push_back(
          {.time_ns = i + i / 500 * 3000, .stack = stacks[i % (pricing + 2) < pricing ? 0 : 1]});
    }
    return b.recording;
  };
  const Comparison comparison = compared(run(2), run(3), {.basis = Basis::absolute});
  BOOST_TEST(verdict(comparison, "functions", "price") == kHigher);
  BOOST_TEST(verdict(comparison, "functions", "parse") == "noise");
}

BOOST_AUTO_TEST_CASE(an_idle_thread_counts_for_all_its_intervals_and_is_no_burst) {
  const auto run = [](uint32_t sleepers) {
    constexpr uint64_t kLength = 10'000'000'000;
    test::RecordingBuilder b;
    const recording::Sample whole_run{.time_ns = kLength, .count = 1000, .duration_ns = kLength};
    b.measured(Event::wall, b.stub("poll"), kLength, "native I/O", whole_run);
    for (uint32_t i = 0; i < sleepers; ++i) b.measured(Event::wall, b.stub("sleep"), kLength, "sleeping", whole_run);
    return b.recording;
  };
  const Comparison comparison = compared(run(1), run(2), {{.event = Event::wall}, Basis::absolute});
  BOOST_TEST(row(comparison, "functions", "sleep").samples[1] == 2000);
  BOOST_TEST(verdict(comparison, "functions", "sleep") == kHigher);
  BOOST_TEST(verdict(comparison, "functions", "poll") == "noise");
}

BOOST_AUTO_TEST_CASE(the_margin_of_large_counts_is_the_textbook_one) {
  const Comparison comparison = compared(imported("f 40000\ng 60000\n"), imported("f 41000\ng 59000\n"));
  // Two rows share 1%, and the normal quantile for 0.5% on two sides is 2.807.
  const double expected = 2.807 * std::sqrt((0.4 * 0.6 + 0.41 * 0.59) / 100'000);
  BOOST_TEST(comparison.judgement(row(comparison, "functions", "f")).margin == expected,
             boost::test_tools::tolerance(0.01));
  BOOST_TEST(verdict(comparison, "functions", "f") == kHigher);
  BOOST_TEST(verdict(comparison, "functions", "g") == kLower);
}

BOOST_AUTO_TEST_CASE(shares_that_only_made_room_are_marked) {
  const std::string rest = "m;a 3000\nm;b 2000\nm;c 4000\nm;rare 1\n";
  const Comparison shares = compared(imported(rest + "m;hot 999\n"), imported(rest + "m;hot 10999\n"));
  BOOST_TEST(shares.common_factor == 0.5, boost::test_tools::tolerance(1e-9));
  BOOST_TEST(verdict(shares, "functions", "hot") == kHigher);
  BOOST_TEST(verdict(shares, "functions", "a") == "with the rest");
  BOOST_TEST(verdict(shares, "functions", "rare") == "few");
  BOOST_TEST(verdict(shares, "totals", "m") == "noise");
  BOOST_TEST(has(write_text(shares, 1), "and 4 others, none of them called higher or lower"));
  BOOST_TEST(has(write_columns(shares), "m;hot 1998 10999\n"));
}

BOOST_AUTO_TEST_CASE(a_share_that_rose_while_its_amount_fell_is_not_called_higher) {
  const Recording a = imported("m;app 6070\nm;jit 9000\nm;gc 500\nm;steady 1000\n");
  const Recording b = imported("m;app 4120\nm;jit 900\nm;gc 1500\nm;steady 1010\n");
  const Comparison shares = compared(a, b);
  BOOST_TEST(verdict(shares, "functions", "app") == "share only");
  BOOST_TEST(verdict(shares, "functions", "steady") == "share only");
  BOOST_TEST(verdict(shares, "functions", "gc") == kHigher);
  BOOST_TEST(verdict(shares, "functions", "jit") == kLower);
  BOOST_TEST(has(write_text(shares, 10), "6,070  4,120   36.63%   54.71%  +18.08%"));
  BOOST_TEST(has(write_json(shares), R"("verdict":"share-only","follows_rest":false)"));
  BOOST_TEST(has(write_svg(shares, {}), "app\ntotal\nA: 36.63% (6,070)\nB: 54.71% (4,120)\nshare only: +18.08%"));

  const Comparison amounts = compared(a, b, {.basis = Basis::absolute});
  BOOST_TEST(verdict(amounts, "functions", "app") == kLower);
  BOOST_TEST(has(write_text(amounts, 10), "36.63%   54.71%  6,070  4,120  -1,950"));
  BOOST_TEST(has(write_svg(amounts, {}), "A: 6,070 (36.63%)\nB: 4,120 (54.71%)"));
}

BOOST_AUTO_TEST_CASE(a_reversed_svg_does_not_call_self_total) {
  const ViewOptions view{.event = Event::wall, .reverse = true};
  const std::string svg = write_svg(compared(test::events_recording(), test::events_recording(), {view}), view);
  BOOST_TEST(has(svg, "[sleeping]\ntotal\n"));
  BOOST_TEST(has(svg, "Shop.load\nself\n"));
  const Comparison shop = compared(test::shop_recording(), test::shop_recording(), {{.reverse = true}});
  BOOST_TEST(has(write_svg(shop, {.reverse = true}), "Shop.price\npart of the self of java/util/HashMap.get\n"));
}

BOOST_AUTO_TEST_CASE(counts_of_unknown_meaning_are_not_taken_for_samples) {
  const auto verdict_of = [](const std::string& a, const std::string& b, uint64_t weight = 0) {
    return verdict(compared(imported(a), imported(b), {.sample_weight = weight}), "functions", "f");
  };
  BOOST_TEST(verdict_of("f 500\ng 500", "f 700\ng 300") == kHigher);
  BOOST_TEST(verdict_of("f 500\ng 500", "f 700\ng 300", 100) == "noise");
  BOOST_TEST(verdict_of("f 50000000\ng 60000000", "f 70000000\ng 30000000") == "noise");  // 10 ms each
  BOOST_TEST(verdict_of("f 5242881\ng 6242888", "f 7242889\ng 3242883") == "untested");
  BOOST_TEST(verdict_of("f 500.5\ng 500", "f 700\ng 300") == "untested");
}

BOOST_AUTO_TEST_CASE(frames_match_whatever_their_addresses_numbers_and_debug_information) {
  const auto run = [](uint32_t n, const std::vector<recording::SourceFrame>& jvm) {
    test::RecordingBuilder b;
    b.recording.run.events.set(Event::cpu, n * 1'000'000);
    b.recording.threads = {{n, "main"}};
    const std::string lambda = "Shop$$Lambda$" + std::to_string(n) + "/0x0000" + std::to_string(n);
    const uint32_t java = b.java(Tier::c2, {{{lambda, "run", "()V", "Shop.java"}, 3}});
    b.sample({java, java, b.native("/libjvm.so", n, jvm)}, 6 / n);
    b.sample({b.native("/libz.so", n, {})}, 12 / n);
    return b.recording;
  };
  const Comparison comparison = compared(run(1, {{"Heap::scan()", "heap.cpp", 9}, {"pop()", "queue.hpp", 5}}),
                                         run(2, {{"Heap::scan()"}}), {{.threads = true}, Basis::absolute});
  BOOST_TEST(write_columns(comparison) ==
             "[main];Shop$$Lambda.run;Shop$$Lambda.run;Heap::scan 3 3\n[main];[unnamed code in libz.so] 6 6\n");
  BOOST_TEST(row(comparison, "totals", "Shop$$Lambda.run").amounts[0] == 6e6);
  BOOST_TEST(row(comparison, "threads", "[main]").amounts[1] == 18e6);
  BOOST_TEST(has(write_text(comparison, 10), "only A has the DWARF of libjvm.so"));
}

BOOST_AUTO_TEST_CASE(two_gc_phases_are_weighed_against_each_other) {
  const auto run = [](uint32_t scanning, uint32_t updating) {
    test::RecordingBuilder b;
    const uint32_t scan = b.native("/libjvm.so", 1, {{"G1RemSet::scan_heap_roots()"}});
    const uint32_t update = b.native("/libjvm.so", 2, {{"G1DirtyCardQueueSet::refine_buffer()"}});
    for (uint32_t i = 0; i < scanning + updating; ++i) b.sample({i < scanning ? scan : update}, 1);
    return b.recording;
  };
  const Comparison comparison = compared(run(1000, 100), run(400, 300), {.basis = Basis::absolute});
  BOOST_TEST(verdict(comparison, "gc_phases", "card-update") == kHigher);
  const Change& net = row(comparison, "gc_phases", "remembered-set-scan+card-update");
  BOOST_TEST(difference_text(comparison, net) == "-4.00 s");
  BOOST_TEST(verdict_text(comparison, net) == kLower);
  BOOST_TEST(has(refusal(run(1, 1), run(1, 1), {.sums = {"marking+evacuate"}}), "did you mean 'evacuation'?"));
}

BOOST_AUTO_TEST_CASE(the_view_applies_to_both_sides) {
  const Comparison live =
      compared(test::events_recording(), test::events_recording(), {{.event = Event::alloc, .live = true}});
  BOOST_TEST(row(live, "labels", "java/lang/String").amounts[1] == 524'288);
  const ViewOptions view{.lines = true, .simple = true, .reverse = true, .include = {"*.price"}, .exclude = {"*.get"}};
  const Comparison narrow = compared(test::shop_recording(), test::shop_recording(), {view});
  BOOST_TEST(write_columns(narrow) ==
             "Shop.price (Shop.java:33);Shop.main (Shop.java:10);call_stub;start_thread 10 10\n");
  BOOST_TEST(row(narrow, "lines", "Shop.price (Shop.java:33)").samples[0] == 1);
}

BOOST_AUTO_TEST_CASE(what_would_mislead_is_refused_or_stated) {
  const Recording shop = test::shop_recording();
  BOOST_TEST(has(refusal(shop, {}, {}), "'b' has no samples"));
  BOOST_TEST(has(refusal(shop, imported("f 1"), {{.include = {"f"}}}), "'a' has no sample that --include"));
  BOOST_TEST(has(refusal(shop, imported("f 1"), {.basis = Basis::per_second}), "'b' does not say how long"));
  BOOST_TEST(has(refusal(shop, imported("f 1"), {{.lines = true}}), "'b' has no source lines"));
  const std::string text = write_text(compared(shop, imported("f 1"), {.basis = Basis::absolute}), 10);
  for (const char* part : {"100% of B is in functions that A does not have", "only A has source lines",
                           "a count is taken to mean the same", "does not say what it counts"}) {
    BOOST_TEST(has(text, part));
  }
}

BOOST_FIXTURE_TEST_CASE(the_command_reads_and_writes_each_form, DiffShell) {
  const std::string columns = "main;<new> 0 300\nmain;old 300 0\nmain;same 700 700\n";
  BOOST_REQUIRE(replace_file(dir / "two.folded", columns));
  BOOST_REQUIRE(replace_file(dir / "one.folded", "main 1\n"));
  BOOST_TEST(run("diff two.folded --collapsed") == 0, err);
  BOOST_TEST(out == columns);
  BOOST_TEST(run("diff two.folded") == 0, err);
  BOOST_TEST(has(out, "Compared as shares of each side's total"));
  BOOST_TEST(has(out, "gone  lower in this run   old\n"));
  BOOST_TEST(run("diff two.folded --absolute -f d.json") == 0, err);
  BOOST_TEST(
      has(test::contents_of(dir / "d.json"), R"("b":{"value":0,"amount":0,"share":0,"samples":0},"change":-300,)"));
  BOOST_TEST(run("diff two.folded --svg") == 0, err);
  BOOST_TEST(has(out, "&lt;new&gt;"));
  BOOST_TEST(has(out, ">old"));

  BOOST_REQUIRE(replace_file(dir / "cpu.hsr", *recording::encode_recording(test::shop_recording())));
  BOOST_REQUIRE(replace_file(dir / "alloc.hsr", *recording::encode_recording(test::events_recording())));
  BOOST_TEST(run("diff cpu.hsr cpu.hsr --thread 'GC*' --collapsed -X '*libz*'") == 0, err);
  BOOST_TEST(out == "start_thread;G1RemSet::scan_heap_roots;Queue<Task>::pop 20 20\n");

  for (const auto& [arguments, message] : {std::pair("one.folded", "holds one profile"),
                                           {"cpu.hsr alloc.hsr", "is a profile of cpu and 'alloc.hsr' one of alloc"},
                                           {"cpu.hsr alloc.hsr -e lock", "'cpu.hsr' has no event 'lock'"},
                                           {"one.folded two.folded", "give it alone"},
                                           {"two.folded -f two.folded", "would replace"},
                                           {"two.folded -f d.jfr", "cannot be written in that format"},
                                           {"two.folded --from 1s", "has no times"},
                                           {"two.folded --absolute --per-second", "exclude each other"}}) {
    BOOST_TEST(run(std::string("diff ") + arguments) == 1, arguments);
    BOOST_TEST(has(err, message));
  }
}

BOOST_AUTO_TEST_CASE(a_compiler_that_is_gone_is_one_change_in_the_tree) {
  // Each method is compiled for one sample, which is too little to tell from noise.
  const auto run = [](int compiled_methods) {
    test::StackBuilder b;
    for (int i = 0; i < 400; ++i) {
      b.cpu({"a/Shop.main:1"}, 1);
      if (i >= compiled_methods) continue;
      b.cpu({"libjvm.so`CompileBroker::invoke_compiler_on_method", "libjvm.so`C2Compiler::compile_method"}, 1);
      b.recording.samples.set_last(&recording::Sample::labels,
                                   b.compiling(b.site("a/Shop.m" + std::to_string(i) + ":0")));
    }
    return b.recording;
  };
  const std::string text =
      *write_tree(compared(run(150), run(0), {.options = {.tree = true}, .basis = Basis::absolute}));
  BOOST_TEST(has(text, "-1.50 s lower   | C2Compiler::compile_method\n"));
  BOOST_TEST(!has(text, "compiling"));
}

BOOST_AUTO_TEST_CASE(callers_are_compared_too) {
  const auto callers_of = [](const char* pattern) {
    return write_tree(compared(imported("a;f;x 30\nb;f 20\nb 50"), imported("a;f;x 10\nb;f 70\nb 20"),
                               {.options = {.callers = pattern}}));
  };
  const std::string text = *callers_of("f");
  BOOST_TEST(has(text, "f: total 50.00% in A, 80.00% in B\n"));
  BOOST_TEST(has(text, "called by\n 20.00%  70.00%  +50.00%         b\n 30.00%  10.00%  -20.00%         a\n"));
  BOOST_TEST(has(text, "calls\n 30.00%  10.00%  -20.00%         x\n"));
  BOOST_TEST(!callers_of("g"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::output::diff
