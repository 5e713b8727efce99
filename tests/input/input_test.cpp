#include <fmt/core.h>
#include <isa-l/igzip_lib.h>

#include <boost/test/unit_test.hpp>
#include <random>

#include "analysis/deopt/analysis.hpp"
#include "profile/import/gzip.hpp"
#include "profile/import/import.hpp"
#include "profile/import/stack_layout.hpp"
#include "recording/encode.hpp"
#include "recording/event_totals.hpp"
#include "recording/merge.hpp"
#include "recording/narrow.hpp"
#include "recording/reader.hpp"
#include "tests/output/has.hpp"
#include "tests/output/recording_builder.hpp"
#include "tests/output/render.hpp"

namespace hotseam::input {
namespace {

using namespace std::string_literals;
using recording::Recording;
using test::has;

constexpr uint64_t kMs = 1'000'000;

template <class T>
T value_of(Result<T> result) {
  BOOST_REQUIRE_MESSAGE(result, (result ? "" : result.error().message));
  return std::move(*result);
}

template <class T>
std::string error_of(const Result<T>& result) {
  return result ? "no error" : result.error().message;
}

Recording imported(std::string_view text) {
  return value_of(import_collapsed(std::string(text), "in")).recording;
}

std::string stacks(const Recording& recording, const ViewOptions& view = {}) {
  return test::render(recording, view, Format::collapsed);
}

std::string summary(const Recording& recording, const ViewOptions& view = {}) {
  return test::render(recording, view, Format::text);
}

Recording through_file(const Recording& recording) {
  recording::RecordingFile file = value_of(recording::read_recording(value_of(encode_recording(recording))));
  recording::apply_finish(file.finish.value_or(recording::Finish{}), file.recording);
  return std::move(file.recording);
}

std::string gzip(std::string text) {
  std::string packed(text.size() * 2 + 1000, '\0');
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->gzip_flag = IGZIP_GZIP;
  stream->next_in = reinterpret_cast<uint8_t*>(text.data());
  stream->avail_in = text.size();
  stream->next_out = reinterpret_cast<uint8_t*>(packed.data());
  stream->avail_out = packed.size();
  BOOST_REQUIRE_EQUAL(isal_deflate_stateless(stream.get()), COMP_OK);
  return packed.substr(0, stream->total_out);
}

// One second of process `pid`, from `second` on: `function` has 3 samples at 100 ms, and there is a pause at 500 ms.
test::RecordingBuilder second_of(uint32_t pid, int64_t second, const std::string& function = "work") {
  test::RecordingBuilder b;
  b.recording.run.pid = pid;
  b.recording.run.start_unix_ns = (1'700'000'000 + second) * 1'000'000'000;
  b.recording.run.duration_ns = 1000 * kMs;
  b.recording.run.process_cpu_ns = 30 * kMs;
  b.recording.run.events.set(Event::deopt);
  b.sample({b.native("/jdk/libjvm.so", 0x10, {{function}})}, 3);
  b.recording.modules[0].build_id = function;
  b.recording.samples.set(0, &recording::Sample::time_ns, 100 * kMs);
  b.recording.gc_pauses = {{500 * kMs, 100 * kMs}};
  return b;
}

BOOST_AUTO_TEST_SUITE(collapsed_input)

BOOST_AUTO_TEST_CASE(counts_and_names_stay_exact) {
  for (const auto& [text, expected] : std::vector<std::pair<std::string, std::string>>{
           {"a 0.1\na 0.2\nb .125\nc 2.0\n", "a 0.3\nb 0.125\nc 2\n"},
           {"a 1.5e+06\nb 5E-3", "a 1500000\nb 0.005\n"},
           {"a 4294967296\na 90000000000001\nb 0\n", "a 90004294967297\n"},
           {"f(int, long);operator new[] 1\n 4\n", "[no frames] 4\nf(int, long);operator new[] 1\n"},
           {"a; b;;c; 1\n", "a;b;[unnamed];c 1\n"},
           {"H\u00e9llo 12\nmain;foo 3\n", "H\u00e9llo 12\nmain;foo 3\n"},
           {"<html>;render 2\n", "<html>;render 2\n"},
           {"\"a;b c\"\t\"2\"\n\"x\";\"y\" 1\n", "\"x\";\"y\" 1\na;b c 2\n"},
           {"a;b\u00a02\n", "a;b 2\n"},
           {"a;b 2.5\na;c 3\nTotal 5.5\n", "a;b 2.5\na;c 3\n"},
           {"a;b 2\na;c 3\ntotal 4\n", "a;b 2\na;c 3\ntotal 4\n"},
           {"worker 1 5\nb 2\n", "b 2\nworker_1 5\n"},
           {"run (app/x.py:3);java.util.Map.get;f_[k] 1\n", "run (app/x.py:3);java.util.Map.get;f_[k] 1\n"},
           {"\xff\xfe\xe9\0\x3d\xd8\0\xde \0007\0\r\0\n\0"s, "\u00e9\U0001f600 7\n"},
           {"\xfe\xff\x65\xe5\x65\xe5\x65\xe5\x65\xe5\x65\xe5\x65\xe5\x65\xe5\x65\xe5\x65\xe5\0 \0007"s,
            "日日日日日日日日日 7\n"},
           {"a 1\r\r\nb 2\r\r\n", "a 1\nb 2\n"},
           {"\xfe\xff\x65\xe5\0 \0007"s, "\u65e5 7\n"}}) {
    BOOST_CHECK_EQUAL(stacks(imported(text)), expected);
  }
  BOOST_TEST(has(summary(imported("a 0.30000000000000004\n")), "rounded to 9 decimals"));
  BOOST_TEST(has(summary(imported("[truncated];a 0.5\n")), "(0.5 under [truncated])"));
  BOOST_TEST(has(summary(imported("a 1234.5\n")), "Samples   1,234.5\n"));
}

BOOST_AUTO_TEST_CASE(any_spelling_of_a_file_gives_its_sums) {
  std::mt19937 random(6);
  const auto any = [&](std::initializer_list<const char*> choices) {
    return std::string(std::data(choices)[random() % choices.size()]);
  };
  for (int round = 0; round < 200; ++round) {
    std::map<std::string, uint64_t> hundredths;
    std::string text = any({"", "\xef\xbb\xbf"});
    for (int line = 0; line < 20; ++line) {
      std::string stack = "A.m_[0]";
      while (random() % 4 != 0)
        stack += any({";A.m_[0]", ";p/B.n_[j]", ";p/B.n_[j];p/B.o_[i]", ";g\u00e9 x", ";k_[k]"});
      const uint64_t count = random() % 100'000 + 1;
      hundredths[stack] += count;
      text += any({"", "", "# a 1\n", "\n", " \t\r\n"}) + stack + any({" ", "\t", "   "}) +
              std::to_string(count / 100) + "." + std::to_string(100 + count % 100).substr(1) + any({"", " ", "\t"}) +
              any({"\n", "\r\n", "\r"});
    }
    const Recording recording = imported(text);
    std::map<std::string, uint64_t> found;
    std::istringstream out(stacks(recording, {.annotate = true}));
    for (std::string line; std::getline(out, line);) {
      found[line.substr(0, line.rfind(' '))] += std::llround(std::stod(line.substr(line.rfind(' '))) * 100);
    }
    BOOST_REQUIRE_MESSAGE(found == hundredths && recording.degradations.empty(), text << "gave\n" << out.str());
  }
}

BOOST_AUTO_TEST_CASE(our_own_output_comes_back_and_claims_no_time) {
  Recording shop = test::shop_recording();
  shop.samples.set(0, &recording::Sample::labels, shop.labels.with(0, {recording::Labels::kVirtualThread, 0, 21}));
  for (unsigned flags = 0; flags < 8; ++flags) {
    const ViewOptions view{.threads = (flags & 1) != 0, .lines = (flags & 2) != 0, .annotate = (flags & 4) != 0};
    const Recording again = imported(stacks(shop, view));
    BOOST_CHECK_EQUAL(stacks(again, view), stacks(shop, view));
    BOOST_CHECK_EQUAL(stacks(again, {.simple = true}), stacks(shop, {.simple = true}));
  }
  const std::string text = summary(imported(stacks(shop, {.lines = true, .annotate = true})));
  for (const char* part : {"40.0%  Java inlined", "10.0%  Java C1", "HashMap.java:556", "[broken: no unwind rule]"}) {
    BOOST_TEST(has(text, part));
  }
  for (const char* part : {" ms", "Duration", "Interval"}) BOOST_TEST(!has(text, part));
}

BOOST_AUTO_TEST_CASE(two_columns_are_two_recordings) {
  const Imported both = value_of(import_collapsed("a;b 1 2.5\nc 0\t4\nd 5 0\n", "in"));
  BOOST_CHECK_EQUAL(stacks(both.before.value_or(Recording{})), "a;b 1\nd 5\n");
  BOOST_CHECK_EQUAL(stacks(both.recording), "a;b 2.5\nc 4\n");
}

BOOST_AUTO_TEST_CASE(a_name_may_end_in_a_number) {
  const std::string text = "emit;Shard 2 60\nparse;Shard 1 40\n";
  const Imported one = value_of(import_collapsed(text, "in", {.columns = 1}));
  BOOST_TEST(!one.before);
  BOOST_CHECK_EQUAL(stacks(one.recording, {.columns = 1}), text);
  BOOST_TEST(has(summary(one.recording), "Shard 2"));
  for (const char* pattern : {"Shard 1", "Shard_1"}) {
    BOOST_CHECK_EQUAL(stacks(one.recording, {.include = {pattern}}), "parse;Shard_1 40\n");
  }
  BOOST_CHECK_EQUAL(stacks(imported("run;Shard 1 40\nrun;Shard 2 60\n")), "run;Shard_1 40\nrun;Shard_2 60\n");
  BOOST_CHECK_EQUAL(stacks(value_of(import_collapsed("a 1 2\nb 3\n", "in", {.columns = 2})).recording), "a 2\n");
}

BOOST_AUTO_TEST_CASE(java_is_known_in_each_tools_spelling_and_keeps_it) {
  for (const std::string name :
       {"bank/Till.add", "bank.Till.add", "bank/Till:.add", "bank/Till::add", "bank/Till:::add", "Lbank/Till:::add",
        "bank.Till::add", "Till:::add", "bank/Till:.<init>"}) {
    const std::string text = fmt::format("java;call_stub;{0} 3\njava;call_stub;{0};{0}_[i] 7\n", name);
    BOOST_CHECK_EQUAL(stacks(imported(text)), text);
    BOOST_TEST(has(summary(imported(text)), "100.0%  application"), name);
  }
  const Recording of_perf_map = imported("call_stub;int[] bank.Till.add(int, long) 1\n");
  BOOST_CHECK_EQUAL(stacks(of_perf_map, {.simple = true}), "call_stub;Till.add(int, long) 1\n");
  for (const std::string name :
       {"Till::add", "std::vector<a.B>::size", "core::ptr::read", "libc.so.6", "net/http.serve"}) {
    BOOST_TEST(has(summary(imported(name + " 1\n")), "100.0%  native code"), name);
  }
  for (const std::string text :
       {"main;sum;add_[i] 1\n", "A.m;java.lang.String_[i] 1\n", "A.m_[j];memcpy;copy_[i] 1\n"}) {
    BOOST_CHECK_EQUAL(stacks(imported(text), {.simple = true, .annotate = text.starts_with("A.m_[j]")}), text);
  }
  BOOST_TEST(!has(summary(imported("A.m;byte[]_[k] 1\n")), "kernel"));
}

BOOST_AUTO_TEST_CASE(other_text_never_becomes_a_profile) {
  for (const char* text : {
           "\n    libbank.so`add+0x8\n    libbank.so`main+0x20\n      9\n\n    libbank.so`main+0x24\n      4\n",
           "\n    bank`add\n      9\n\n    bank`main\n      4\n",
           "--- Execution profile ---\nTotal samples : 5\n\n--- 50 ns (100.00%), 5 samples\n  [ 0] Till.add\n",
           "java 12 5.000001: 1000 cpu-clock:\n\t7f10 add+0x8 (/libbank.so)\n",
           "2031-01-02 10:00:00 INFO listening on port 8080\n2031-01-02 10:00:01 WARN slow; attempt 2\n",
           " r  b   free  id\n 1  0  51200  97\n 2  0  51100  95\n",
           "threads: 12\nqueue: 100\n",
           "width = 12\nheight = 100\n",
           "<?xml version=\"1.0\"?>\n<svg>\n<path d=\"M 1,2\nL 3,4\nL 5\n\"/>\n</svg>\n",
           "{\n  \"weights\": [\n    1,\n    2\n  ],\n  \"end\": 3\n}\n",
           "#\n# A fatal error has been detected\n#\nHost: 2 cores\nTime: 12\n",
       }) {
    BOOST_TEST(has(error_of(import_collapsed(text, "in")), "JFR or collapsed stacks"), text);
  }
  BOOST_TEST(has(error_of(import_collapsed("a.txt\0\0\0a;b 1\na;c 2\na;d 3\n"s, "in")), "JFR or collapsed stacks"));
  BOOST_CHECK_EQUAL(stacks(imported("title\na;b 1\n")), "a;b 1\n");
  const std::string thunk = "virtual thunk to Till::add() 4\n";
  BOOST_TEST(has(error_of(import_collapsed(thunk, "in")), "--columns 1"));
  BOOST_CHECK_EQUAL(stacks(value_of(import_collapsed(thunk, "in", {.columns = 1})).recording), thunk);
}

BOOST_AUTO_TEST_CASE(a_pattern_matches_a_name_however_it_is_spelled) {
  test::RecordingBuilder b;
  b.sample({b.java(Tier::c2, {{{"org/h2/Page", "find", "(Ljava/lang/String;)V", "Page.java"}, 7}})}, 1);
  b.sample({b.native("/lib/libz.so", 0x10, {{"Map<K, V>::put(Key*)"}})}, 2);
  const auto count = [](const Recording& recording, ViewOptions view, const std::string& pattern) {
    view.include = {pattern};
    const std::string text = stacks(recording, view);
    return text.empty() ? "none" : text.substr(text.find(' ', text.find('\n') - 2) + 1);
  };
  for (const ViewOptions& view : {ViewOptions{}, {.simple = true}, {.dotted = true}}) {
    for (const char* pattern : {"org.h2.*", "org/h2/*", "*.h2.*", "Page.find", "org.h2.Page.find(Ljava/lang/String;)V",
                                "*.find (Page.java:7)", "*Page.java:7*", "Page.find_[j]"}) {
      BOOST_TEST(count(b.recording, view, pattern) == "1\n", pattern);
    }
    for (const char* pattern : {"*Map<K, V>*", "libz.so`*", "*::put(Key*)"}) {
      BOOST_TEST(count(b.recording, view, pattern) == "2\n", pattern);
    }
    for (const char* pattern : {"*String*", "*Key*", "*libz*", "*.java*", "h2.*", "org.h3.*"}) {
      BOOST_TEST(count(b.recording, view, pattern) == "none", pattern);
    }
  }
  for (const char* pattern : {"org/h2/*", "org.h2.*", "Page.*"}) {
    BOOST_TEST(count(imported("org.h2.Page.find 1\nmain 2\n"), {}, pattern) == "1\n", pattern);
  }
}

BOOST_AUTO_TEST_CASE(what_is_not_read_is_named) {
  BOOST_TEST(
      has(summary(imported("title\r\n\r\na 1\r\nb -2\r\nc 1\r\n7\r\nd nan\ne 1\nf 1")), "lines 1, 4, 6 and 7 of 'in'"));
  BOOST_TEST(has(summary(imported("caf\xe9;x 1\n")), "is not in UTF-8"));
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, std::string>>{
           {"# only\n\n", "holds no stacks"},
           {"\nsome words\n", "line 2 reads 'some words'"},
           {"a 9e15\nb 1e99\n", "by line 2 add up to more than the limit"},
           {"\n<!DOCTYPE html>\nwidth 5\n", "Give a .hsr file or collapsed stacks"},
           {"a;b 7\na;c 1,207\n", "line 2 the count '1,207'"},
           {"a;b 0,5\n", "line 1 the count '0,5'"},
           {"a;b\t7\na;c\t1 207\n", "line 2 the count '1 207'"},
           {"a;b 7\na;c 1\u00a0207\n", "line 2 the count"},
           {"FLR\0\0\2"s, "contains NUL bytes"},
           {"\x0a\x04\x08\x01\x10\x02", "Give a .hsr file or collapsed stacks"},
           {"\xff\xfe\0\xdc \0001\0"s, "save it as UTF-8"},
           {"a\0 \0001\0"s, "UTF-16"}}) {
    BOOST_TEST(has(error_of(import_collapsed(bytes, "in")), cause));
  }
}

BOOST_AUTO_TEST_CASE(a_text_is_read_up_to_each_limit_and_no_further) {
  std::string deep = "a";
  for (size_t depth = 1; depth < kDeepestStack; ++depth) deep += ";a";
  BOOST_TEST(static_cast<bool>(find_layout(deep + " 1\n", 0)));
  BOOST_TEST(
      has(error_of(find_layout("b 1\n" + deep + ";a 1\n", 0)), "line 2 a stack deeper than the limit of 1,000,000"));
  BOOST_TEST(static_cast<bool>(find_layout(std::string(kLongestFrame, 'a') + " 1\n", 0)));
  BOOST_TEST(
      has(error_of(find_layout(std::string(kLongestFrame + 1, 'a') + " 1\n", 0)), "longer than the limit of 1.0 MiB"));
  const std::string five_frames = "a;b;c 1\na;b;d;e_[i] 1\na;b;c 1\n";
  BOOST_TEST(static_cast<bool>(import_collapsed(five_frames, "in", {.most_frames = 5})));
  BOOST_TEST(has(error_of(import_collapsed(five_frames, "in", {.most_frames = 4})), "limit of 4 distinct frames"));
}

BOOST_AUTO_TEST_CASE(gzip_gives_all_members_and_never_a_part_of_a_count) {
  const std::string packed = gzip("a 1234\n") + gzip("b 5678\n");
  BOOST_CHECK_EQUAL(value_of(gunzip(packed)).bytes, "a 1234\nb 5678\n");
  BOOST_CHECK_EQUAL(value_of(gunzip(packed, {.most = 14})).bytes.size(), 14U);
  BOOST_TEST(has(error_of(gunzip(packed, {.most = 13})), "more than the limit"));
  BOOST_TEST(has(error_of(gunzip(packed + "\0\0"s)), "other data after its end"));
  for (size_t size = gzip("a 1234\n").size() + 1; size < packed.size(); ++size) {
    const Unpacked cut = value_of(gunzip(packed.substr(0, size)));
    const Recording recording = value_of(import_collapsed(cut.bytes, "in", {cut.is_cut_short})).recording;
    const std::string text = stacks(recording);
    BOOST_CHECK_MESSAGE(text == "a 1234\n" || text == "a 1234\nb 5678\n", text);
    BOOST_TEST(has(summary(recording), "is cut short"));
  }
  std::string damaged = packed;
  damaged[damaged.size() - 6] ^= 1;
  BOOST_TEST(has(error_of(gunzip(damaged)), "damaged"));
  const std::string bomb = gzip(std::string(1 << 20, 'a'));
  BOOST_TEST(has(error_of(gunzip(bomb, {.always = 1024, .ratio = 20})), "1.0 KiB or 20 times"));
  BOOST_TEST(has(error_of(gunzip(bomb, {.most = 2048})), "limit of 2.0 KiB"));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(merging)

BOOST_AUTO_TEST_CASE(a_loop_is_one_process_on_one_axis) {
  constexpr int64_t kDay = 86'400;
  const Recording all = through_file(
      value_of(recording::merge({second_of(7, kDay).recording, second_of(7, 1).recording, second_of(7, 0).recording})));
  BOOST_CHECK_EQUAL(stacks(all, {.threads = true}), "[main tid=100];work 9\n");
  BOOST_CHECK_EQUAL(all.samples.at(1).time_ns, 1100 * kMs);
  BOOST_CHECK_EQUAL(all.gc_pauses.at(2).start_ns, 3500 * kMs);
  for (const char* part :
       {"3 files of one process", "(1 gap)", "Duration  4.00 s", "100.0% of the process's 90.0 ms"}) {
    BOOST_TEST(has(summary(all), part));
  }
}

BOOST_AUTO_TEST_CASE(jvms_with_one_pid_keep_their_threads_libraries_and_cpu_time) {
  Recording other = second_of(1, 1, "rest").recording;
  other.modules[0].bias = 0x1000;
  other.run.events.set(Event::cpu, 4 * kMs);
  Recording all = through_file(value_of(recording::merge({second_of(1, 0).recording, other})));
  BOOST_CHECK_EQUAL(stacks(all, {.threads = true, .total = true}),
                    "[main (process 2) tid=100];rest 12000000\n[main tid=100];work 30000000\n");
  BOOST_TEST(has(summary(all), "2 ms; the inputs' samples, taken every 4 ms and 10 ms"));
  BOOST_REQUIRE(narrow(all, {.thread_patterns = {"main"}}));
  BOOST_CHECK_EQUAL(stacks(all), "rest 6\nwork 15\n");
}

BOOST_AUTO_TEST_CASE(events_degradations_and_crashes_are_carried_over) {
  Recording events = test::events_recording();
  events.degradations = {{"worded", {"dropped"}, 2}, {"worded", {"no monitors"}, 0, Event::lock}};
  test::RecordingBuilder crashed = second_of(7, 0);
  crashed.recording.degradations = {{"worded", {"dropped"}, 3}};
  crashed.sample({crashed.stub("fault")}, 1);
  crashed.recording.samples.set_last(&recording::Sample::event, Event::crash);
  crashed.recording.crash = {.sample = 1, .signal = 11};
  const Recording all = through_file(value_of(recording::merge({events, crashed.recording})));
  for (const Event event : {Event::wall, Event::alloc, Event::lock, Event::nativemem, Event::perf}) {
    const ViewOptions view{.event = event, .live = event == Event::alloc, .total = true};
    BOOST_CHECK_EQUAL(stacks(all, view), stacks(events, view));
  }
  BOOST_CHECK_EQUAL(all.sites[all.stacks.key(all.samples.at(all.crash.value_or(recording::Crash{}).sample).stack)].name,
                    "fault");
  for (const char* part :
       {"dropped (5 times)", "by signal 11", "only 1 of the 2 inputs recorded cpu", "process's 30.0 ms"}) {
    BOOST_TEST(has(summary(all), part));
  }
  BOOST_TEST(!has(summary(all), "no monitors"));
  BOOST_TEST(has(summary(all, {.event = Event::lock}), "no monitors"));

  Recording finer = test::events_recording();
  finer.run.events.set(Event::alloc, 1024);
  BOOST_TEST(has(stacks(value_of(recording::merge({events, finer})), {.event = Event::alloc}), "byte[] 6291456\n"));
}

BOOST_AUTO_TEST_CASE(one_trap_in_each_of_many_jvms_is_no_storm) {
  for (const bool is_one_jvm : {false, true}) {
    std::vector<Recording> recordings;
    for (uint32_t i = 0; i < 50; ++i) {
      test::RecordingBuilder b = second_of(is_one_jvm ? 7 : 7 + i, i);
      const uint32_t site = b.java(Tier::c2, {{{"Shop", "poll", "()V", "Shop.java"}, 40}});
      b.deopt(0, {site}, DeoptKind::trap, site, 90 + i, "unstable_if", "reinterpret");
      recordings.push_back(b.recording);
    }
    const Recording all = through_file(value_of(recording::merge(recordings)));
    BOOST_CHECK_EQUAL(stacks(all, {.event = Event::deopt}), "Shop.poll;[trap: unstable_if] 50\n");
    BOOST_CHECK_EQUAL(deopt::analyze(build_profile(all)).storms.size(), is_one_jvm ? 1 : 0);
  }
}

BOOST_AUTO_TEST_CASE(nothing_counts_twice_and_unlike_things_are_refused) {
  const Recording whole = second_of(7, 0).recording;
  Recording dump = whole;
  dump.run.duration_ns /= 2;
  dump.samples.set(0, &recording::Sample::count, 1);
  BOOST_CHECK_EQUAL(stacks(value_of(recording::merge({dump, whole, whole}))), "work 3\n");
  BOOST_TEST(has(summary(value_of(recording::merge({dump, whole}))), "would count twice"));
  const Recording both = through_file(value_of(recording::merge({whole, second_of(8, 0).recording})));
  BOOST_TEST(has(error_of(recording::merge({both, whole})), "made from the same recording"));
  BOOST_TEST(has(error_of(recording::merge({whole, imported("a 1\n")})), "counts have no unit"));

  Recording odd = second_of(8, 0).recording;
  odd.run.events.set(Event::cpu, odd.run.interval_ns() - 1);
  BOOST_TEST(has(error_of(recording::merge({whole, odd})), "no common unit"));
  Recording misses = test::events_recording();
  misses.run.events.perf_name = "cache-misses";
  BOOST_TEST(has(error_of(recording::merge({test::events_recording(), misses})), "counts page-faults and"));
  BOOST_CHECK_EQUAL(stacks(value_of(recording::merge({imported("a;b 1\nc 2\n"), imported("c 0.25\nb;a 5e9\n")}))),
                    "a;b 1\nb;a 5000000000\nc 2.25\n");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(narrowing)

Recording narrowed(Recording recording, const ViewOptions& view) {
  value_of(narrow(recording, view));
  return through_file(recording);
}

BOOST_AUTO_TEST_CASE(any_cut_in_time_shares_everything_out) {
  std::mt19937 random(6);
  test::RecordingBuilder b = second_of(7, 0);
  const uint32_t site = b.java(Tier::c2, {{{"Shop", "poll", "()V", "Shop.java"}, 40}});
  for (uint32_t ms = 0; ms < 1000; ms += 10) b.deopt(ms * kMs, {site}, DeoptKind::trap, site, ms, "null_check");
  const auto paused = [](const Recording& part) { return part.gc_pauses.empty() ? 0 : part.gc_pauses[0].duration_ns; };
  for (int round = 0; round < 30; ++round) {
    const uint64_t cut = (random() % 19 + 1) * 50 * kMs;
    const Recording early = narrowed(b.recording, {.to_ns = cut});
    const Recording late = narrowed(b.recording, {.from_ns = cut});
    BOOST_CHECK_EQUAL(early.deopts.size(), cut / (10 * kMs));
    BOOST_CHECK_EQUAL(late.deopts.at(0).compile_id, cut / kMs);
    BOOST_CHECK_EQUAL(late.samples[late.deopts[0].sample].time_ns, 0);
    BOOST_CHECK_EQUAL(stacks(early) + stacks(late), "work 3\n");
    BOOST_CHECK_EQUAL(paused(early) + paused(late), 100 * kMs);
    BOOST_CHECK_EQUAL(early.run.duration_ns + late.run.duration_ns, 1000 * kMs);
    BOOST_CHECK_EQUAL(late.run.process_cpu_ns, 0);
  }
}

BOOST_AUTO_TEST_CASE(the_overview_states_the_filter_and_what_there_is) {
  const Recording shop = test::shop_recording();
  for (const char* pattern : {"GC*", "101"}) {
    const std::string text = summary(narrowed(shop, {.thread_patterns = {pattern}}));
    BOOST_TEST(has(text, "Samples   25 (250.0 ms)\n"));
    BOOST_TEST(has(text, "Filter    thread '"s + pattern));
  }
  BOOST_TEST(has(summary(narrowed(shop, {.thread_patterns = {"GC"}})), "are 'main' and 'GC Thread#0'"));
  BOOST_TEST(
      has(summary(narrowed(shop, {.from_ns = 9000 * kMs})), "leaves no samples of cpu; the recording lasts 2.50 s"));
  const Profile profile = build_profile(shop);
  BOOST_TEST(
      has(describe(caveats_of_options(profile, {.include = {"HashMap"}}).at(0)), "end in 'java/util/HashMap.get'"));
  BOOST_TEST(caveats_of_options(profile, {.include = {"*HashMap*"}}).empty());
}

BOOST_AUTO_TEST_CASE(any_label_can_filter_and_group) {
  test::RecordingBuilder b;
  recording::Labels& labels = b.recording.labels;
  const uint32_t stack = b.stack({b.stub("work")});
  const auto of = [&](const std::string& tenant) {
    return labels.with(0, {labels.word("tenant"), labels.word(tenant)});
  };
  b.recording.samples = {{.count = 1, .stack = stack, .labels = of("acme")},
                         {.count = 2, .stack = stack, .labels = labels.with(of("apex"), {labels.word("shard"), 0, 7})},
                         {.count = 4, .stack = stack}};
  b.recording.spans = {{.name = labels.word("checkout"), .duration_ns = 9, .labels = of("acme"), .weight = 1},
                       {.name = labels.word("login"), .duration_ns = 9, .weight = 1}};
  const auto stacks = [](const Recording& recording, const ViewOptions& view) {
    return test::render(narrowed(recording, view), view, Format::collapsed);
  };
  const Recording stored = recording::read_recording(*recording::encode_recording(b.recording))->recording;
  BOOST_TEST(stacks(stored, {.group_by = "tenant"}) ==
             "[no tenant];work 4\n[tenant=acme];work 1\n[tenant=apex];work 2\n");
  BOOST_TEST(stacks(stored, {.label_patterns = {"tenant=a*"}}) == "work 3\n");
  BOOST_TEST(stacks(stored, {.label_patterns = {"tenant=a*", "shard=7"}}) == "work 2\n");
  BOOST_TEST(narrowed(stored, {.label_patterns = {"tenant=acme"}}).spans.size() == 1U);
  BOOST_TEST(has(summary(narrowed(stored, {.label_patterns = {"user=x"}})), "the labels are 'shard' and 'tenant'"));
  BOOST_TEST(has(describe(caveats_of_options(build_profile(stored), {.group_by = "user"}).at(0)), "no sample has"));
  BOOST_TEST(stacks(test::events_recording(), {.event = Event::alloc, .label_patterns = {"class=byte[]"}}) ==
             "com/acme/Shop.load;byte[] 1\n");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::input
