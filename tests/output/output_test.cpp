#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <map>
#include <random>

#include "base/file.hpp"
#include "base/text.hpp"
#include "profile/names.hpp"
#include "profile/selection.hpp"
#include "tests/output/has.hpp"
#include "tests/output/recording_builder.hpp"
#include "tests/output/render.hpp"
#include "tests/scratch_dir.hpp"

namespace hotseam::output {
namespace {

using recording::Recording;
using test::has;
using test::RecordingBuilder;
using test::shop_recording;

std::string collapsed(const ViewOptions& view, const Recording& recording = shop_recording()) {
  return test::render(recording, view, Format::collapsed);
}

std::map<std::string, uint64_t> parse_collapsed(const std::string& text) {
  std::map<std::string, uint64_t> counts;
  for (const std::string_view line : split(text, '\n')) {
    const size_t space = line.rfind(' ');
    if (!line.empty()) counts.emplace(line.substr(0, space), std::stoull(std::string(line.substr(space))));
  }
  return counts;
}

uint64_t samples_in(const std::string& text) {
  uint64_t sum = 0;
  for (const auto& [stack, count] : parse_collapsed(text)) sum += count;
  return sum;
}

Recording awkward_names() {
  RecordingBuilder b;
  for (const char* name : {"a;b", "tier 2", "ratio 1.5", "two\nlines", "# note", "", "bad\xff", "<b>&"}) {
    b.sample({b.stub(name)}, 1);
  }
  return b.recording;
}

BOOST_AUTO_TEST_SUITE(collapsed_stacks)

BOOST_AUTO_TEST_CASE(run_from_the_root_with_each_inlined_frame) {
  BOOST_TEST(collapsed({}) ==
             "[broken: no unwind rule];libz.so.1+0x1a2b 5\n"
             "start_thread;G1RemSet::scan_heap_roots;Queue<Task>::pop 20\n"
             "start_thread;call_stub;com/acme/Shop.main;com/acme/Shop.price 10\n"
             "start_thread;call_stub;com/acme/Shop.main;com/acme/Shop.price;java/util/HashMap.get 40\n"
             "start_thread;call_stub;com/acme/Shop.main;com/acme/Zip.pack;Java_Zip_pack;mix 25\n");
}

BOOST_AUTO_TEST_CASE(follow_each_view_option) {
  const std::vector<std::pair<ViewOptions, std::string>> cases{
      {{.threads = true}, "[GC Thread#0 tid=101];[broken: no unwind rule];libz.so.1+0x1a2b 5\n"},
      {{.total = true}, ";mix 250000000\n"},
      {{.lines = true}, "main (Shop.java:12);com/acme/Zip.pack;Java_Zip_pack (zip.cpp:34);mix (mix.h:7) 25\n"},
      {{.simple = true}, ";Shop.main;Shop.price;HashMap.get 40\n"},
      {{.signatures = true}, "price(I)J;java/util/HashMap.get(Ljava/lang/Object|)Ljava/lang/Object| 40\n"},
      {{.signatures = true}, ";G1RemSet::scan_heap_roots(unsigned int);Queue<Task>::pop(Task&) 20\n"},
      {{.simple = true, .annotate = true}, "call_stub;Shop.main_[0];Shop.price_[j];HashMap.get_[i] 40\n"},
      {{.lines = true, .annotate = true}, "Shop.price (Shop.java:33)_[1] 10\n"},
      {{.dotted = true}, ";com.acme.Shop.price;java.util.HashMap.get 40\n"},
      {{.libraries = true}, ";libz.so.1+0x1a2b 5\nlibc.so.6`start_thread;call_stub;com/acme/Shop.main;"},
      {{.reverse = true}, "\nlibz.so.1+0x1a2b;[broken: no unwind rule] 5\n"},
      {{.threads = true, .reverse = true}, "[main tid=100];mix;Java_Zip_pack;com/acme/Zip.pack;"},
  };
  for (const auto& [view, expected] : cases) BOOST_TEST(has(collapsed(view), expected));
}

BOOST_AUTO_TEST_CASE(keep_what_is_included_and_not_excluded) {
  const std::vector<std::pair<ViewOptions, uint64_t>> cases{
      {{.include = {"*Shop.price"}}, 50},
      {{.include = {"hop.price"}}, 0},
      {{.simple = true, .include = {"Shop.price"}}, 50},
      {{.include = {"mix", "G1*"}}, 45},
      {{.exclude = {"java/*", "[broken*"}}, 55},
      {{.include = {"com/*/Shop.main"}, .exclude = {"*HashMap*"}}, 35},
      {{.lines = true, .annotate = true, .include = {"*.price"}}, 50},
      {{.lines = true, .include = {"*(Shop.java:33)"}}, 10},
      {{.threads = true, .include = {"GC Thread*"}}, 25},
      {{.include = {"GC Thread*"}}, 0},
  };
  for (const auto& [view, expected] : cases) BOOST_TEST(samples_in(collapsed(view)) == expected);
  BOOST_TEST(!matches_pattern("ab*ba", "aba"));
}

BOOST_AUTO_TEST_CASE(have_names_that_no_reader_mistakes) {
  BOOST_TEST(collapsed({}, awkward_names()) ==
             "<b>& 1\n[unnamed] 1\n\\x23 note 1\na|b 1\nbad\xef\xbf\xbd 1\nratio_1.5 1\ntier_2 1\ntwo\\x0alines 1\n");
}

BOOST_AUTO_TEST_CASE(lose_no_sample_that_has_no_frames) {
  RecordingBuilder b;
  b.sample({}, 2);
  b.sample({}, 3, 0, WalkEnd::not_sampled);
  BOOST_TEST(collapsed({}, b.recording) == "[broken: not sampled] 3\n[no frames] 2\n");
}

BOOST_AUTO_TEST_CASE(merge_hidden_classes_across_runs) {
  RecordingBuilder b;
  for (const char* name : {"$12", "$12/123456", "$7/0x0000000800c03000", "$12+0x00007f1c", "/0x00007f1c", "+0x8001",
                           ".0x00007f1c", "$3.0x00007f1c"}) {
    b.sample({b.java(Tier::c2, {{{std::string("a/Foo$$Lambda") + name, "run", "()V"}}})}, 1);
  }
  BOOST_TEST(collapsed({}, b.recording) == "a/Foo$$Lambda.run 8\n");
  BOOST_TEST(stable_class_name("java/lang/invoke/LambdaForm$MH+0x00007f1c") == "java/lang/invoke/LambdaForm$MH");
  BOOST_TEST(stable_class_name("java/lang/invoke/LambdaForm$DMH/1831932724") == "java/lang/invoke/LambdaForm$DMH");
  for (const char* name : {"a/Foo$1", "com/acme/1", "a/Lambda$2", "a/0xygen", "Foo"}) {
    BOOST_TEST(stable_class_name(name) == name);
  }
}

BOOST_AUTO_TEST_CASE(equal_a_plain_count_of_random_stacks) {
  std::mt19937 random(2);
  RecordingBuilder b;
  b.recording.threads = {{1, "a"}, {2, "b"}, {3, "c"}};
  std::vector<std::string> forwards{""};
  std::vector<std::string> backwards{""};
  for (int i = 0; i < 2000; ++i) {
    const uint32_t parent = random() % forwards.size();
    const std::string name(1, static_cast<char>('p' + random() % 4));
    b.stack({b.java(random() % 2 == 0 ? Tier::c1 : Tier::c2, {{{"C", name}, static_cast<uint32_t>(i % 3)}})}, parent);
    forwards.push_back(forwards[parent] + ";C." + name);
    backwards.push_back(";C." + name + backwards[parent]);
  }
  std::map<std::string, uint64_t> expected;
  std::map<std::string, uint64_t> expected_reversed;
  for (uint32_t i = 0; i < 5000; ++i) {
    const auto stack = static_cast<uint32_t>(1 + random() % 2000);
    const bool whole = random() % 4 != 0;
    b.recording.samples.push_back({0, i % 3, 1 + i % 5, stack, whole ? WalkEnd::whole : WalkEnd::truncated});
    const std::string thread = std::array{"[a tid=1]", "[b tid=2]", "[c tid=3]"}[i % 3];
    const char* marker = whole ? "" : ";[truncated]";
    expected[thread + marker + forwards[stack]] += 1 + i % 5;
    expected_reversed[thread + backwards[stack] + marker] += 1 + i % 5;
  }
  BOOST_TEST((parse_collapsed(collapsed({.threads = true}, b.recording)) == expected));
  BOOST_TEST((parse_collapsed(collapsed({.threads = true, .reverse = true}, b.recording)) == expected_reversed));
}

BOOST_AUTO_TEST_CASE(are_read_whole_by_flamegraph_pl) {
  const test::ScratchDir scratch;
  const std::string input = scratch / "in.collapsed";
  const std::string output = scratch / "out.svg";
  const ViewOptions view{.threads = true, .lines = true, .signatures = true, .annotate = true};
  BOOST_REQUIRE(replace_file(input, collapsed(view) + collapsed({}, awkward_names())));
  // Debian has it in a package that keeps it off the PATH.
  const std::string command = "PATH=$PATH:/usr/share/perl5/Devel/NYTProf perl -S flamegraph.pl " + shell_word(input) +
                              " >" + shell_word(output) + " 2>&1";
  const int status = std::system(command.c_str());
  const std::string svg = test::contents_of(output);
  BOOST_REQUIRE_MESSAGE(status == 0, "flamegraph.pl (in libdevel-nytprof-perl) failed: " + svg);
  BOOST_TEST(svg.starts_with("<?xml"));  // and not with a warning
  BOOST_TEST(has(svg, "all (108 samples"));
  BOOST_TEST(has(svg, "mix(int) (mix.h:7) (25 samples"));
  BOOST_TEST(has(svg, "tier_2 (1 samples"));
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE(text_summary)

BOOST_AUTO_TEST_CASE(says_what_was_measured_and_where_the_time_went) {
  const std::string text = test::render(shop_recording(), {.title = "Shop"}, Format::text);
  for (const char* part : {
           "Shop\n\nFindings\n",
           "\nThe run\n  Command   com.acme.Shop --open\n  JVM       OpenJDK 17.0.9\n",
           "  Started   2023-11-14 22:13:20 UTC\n  Duration  2.50 s\n  Clock     perf_event\n  Interval  10 ms\n",
           "100 (1.00 s), 98.0% of the process's 1.02 s of CPU time\n",
           "Caveats\n  - 5.0% of the stacks could not be walked",
           " 40   40.0%  Java inlined\n       25   25.0%  native inlined\n       20   20.0%  JVM inlined\n",
           " 75   75.0%      100  main\n       25   25.0%      101  GC Thread#0\n",
           " 10   10.0%   50.0%  com/acme/Shop.price\n",
           "(95.0% of the samples have a line)",
           " 25   25.0%  mix.h:7           mix\n",
       }) {
    BOOST_TEST(has(text, part));
  }
}

BOOST_AUTO_TEST_CASE(names_its_filter_and_can_count_nanoseconds) {
  const std::string text = test::render(shop_recording(), {.total = true, .include = {"*price"}}, Format::text);
  BOOST_TEST(has(text, "include '*price', leaving 50 samples (50.0%)"));
  BOOST_TEST(has(text, "400,000,000   80.0%   80.0%  java/util/HashMap.get\n"));
}

BOOST_AUTO_TEST_CASE(sums_up_the_rows_it_leaves_out) {
  RecordingBuilder b;
  b.recording.threads.clear();
  for (uint32_t i = 0; i < 20; ++i) {
    b.recording.threads.push_back({i, "worker-" + std::to_string(i)});
    b.sample({b.stub("work")}, 1, i);
  }
  BOOST_TEST(has(test::render(b.recording, {}, Format::text), " 8   40.0%  in 8 more\n"));
  BOOST_TEST(has(test::render(b.recording, {.threads = true}, Format::text), "worker-19\n"));
}

BOOST_AUTO_TEST_CASE(counts_deep_recursion_once) {
  RecordingBuilder b;
  b.sample(std::vector<uint32_t>(200'000, b.stub("f")), 3);
  b.sample({b.stub("g")}, 1);
  BOOST_TEST(has(test::render(b.recording, {}, Format::text), " 3   75.0%   75.0%  f\n"));
  BOOST_TEST(collapsed({.reverse = true}, b.recording).size() == 2 * 200'000 + std::string("3\ng 1\n").size());
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE(caveat_sentences)

Recording with_samples(uint32_t whole, uint32_t others = 0, WalkEnd end = WalkEnd::whole) {
  RecordingBuilder b;
  b.sample({b.stub("f")}, whole);
  b.sample({b.stub("f")}, others, 0, end);
  return b.recording;
}

std::string only_caveat(const Recording& recording) {
  const std::vector<std::string> all = test::caveats_of(recording);
  BOOST_REQUIRE(all.size() == 1);
  return all.front();
}

BOOST_AUTO_TEST_CASE(start_above_one_incomplete_stack_in_a_thousand) {
  BOOST_TEST(test::caveats_of(with_samples(999, 1, WalkEnd::truncated)).empty());
  BOOST_TEST(test::caveats_of(with_samples(999, 1, WalkEnd::bad_read)).empty());
  BOOST_TEST(has(only_caveat(with_samples(998, 1, WalkEnd::truncated)), "raise jstackdepth"));
  BOOST_TEST(has(only_caveat(with_samples(998, 2, WalkEnd::bad_read)), "2 under [broken: unreadable memory]"));
}

BOOST_AUTO_TEST_CASE(tell_of_cpu_time_that_was_not_sampled) {
  Recording recording = with_samples(950);
  recording.run.process_cpu_ns = 10'000'000'000;
  BOOST_TEST(test::caveats_of(recording).empty());
  recording.samples.set(0, &recording::Sample::count, 940);
  BOOST_TEST(has(only_caveat(recording), "94.0% of the process's CPU time (9.40 s of 10.00 s)"));
  recording.samples.set(0, &recording::Sample::count, 2);
  recording.run.process_cpu_ns = 60'000'000;
  BOOST_TEST(test::caveats_of(recording).empty());
  recording.run.events.set(Event::cpu, 100'000);
  recording.run.process_cpu_ns = 50'000'000;
  BOOST_TEST(test::caveats_of(recording).empty());
  recording.run.process_cpu_ns = 51'000'000;
  BOOST_TEST(has(only_caveat(recording), "cover only"));
}

BOOST_AUTO_TEST_CASE(pass_on_degradations_and_tell_of_a_short_or_empty_recording) {
  Recording recording = with_samples(10);
  recording.degradations = {{"worded", {"samples were lost"}, 1200}, {"worded", {"no\nDWARF"}}};
  BOOST_TEST(test::caveats_of(recording) ==
             (std::vector<std::string>{"samples were lost (1,200 times)", "no\\x0aDWARF"}));
  recording = with_samples(10);
  recording.run.ended = false;
  BOOST_TEST(has(only_caveat(recording), "cut short"));
  BOOST_TEST(has(only_caveat(with_samples(0)), "no samples"));
  BOOST_TEST(has(test::render(with_samples(0), {}, Format::text), "no samples"));
  BOOST_TEST(collapsed({}, with_samples(0)).empty());
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(a_page_holds_neither_folders_nor_excluded_frames) {
  const std::string page = test::render(shop_recording(), {.exclude = {"*price"}}, Format::html);
  BOOST_TEST(has(page, "zip.cpp"));
  BOOST_TEST(!has(page, "/src/"));
  BOOST_TEST(!has(page, "HashMap.get"));
}

}  // namespace
}  // namespace hotseam::output
