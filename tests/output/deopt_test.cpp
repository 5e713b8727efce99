// Deoptimizations and compile tasks in every output, on recordings whose answers are known.
#include <boost/test/unit_test.hpp>
#include <random>
#include <set>

#include "base/text.hpp"
#include "base/units.hpp"
#include "crash/report.hpp"
#include "output/text/report.hpp"
#include "output/words/deopt_glossary.hpp"
#include "tests/output/has.hpp"
#include "tests/output/recording_builder.hpp"
#include "tests/output/render.hpp"

namespace hotseam::output {
namespace {

using test::has;

// Each call defines its methods again, as the agent may. Times are in milliseconds, and a sample is 10 ms.
struct Run : test::RecordingBuilder {
  Run() {
    recording.run.events.set(Event::deopt);
    recording.threads.push_back({0, ""});
  }

  static JavaCall call(const std::string& name, uint32_t line, const std::string& type = "a/Shop") {
    return {{type, name, "()V", "Shop.java"}, line};
  }
  uint32_t code(const std::string& name, uint32_t line = 1, Tier tier = Tier::c2) {
    return java(tier, {call(name, line)});
  }

  void trap(uint64_t ms, uint32_t site, uint32_t id, const std::string& reason = "unstable_if",
            const std::string& action = "reinterpret") {
    deopt(ms * kMillisecond, {site}, DeoptKind::trap, site, id, reason, action);
  }
  void frame(uint64_t ms, uint32_t site, uint32_t id, const std::string& cause = "invalidated") {
    deopt(ms * kMillisecond, {site}, DeoptKind::frame, site, id, cause);
  }
  void invalidate(uint64_t ms, uint32_t site, uint32_t id, const std::string& cause,
                  const std::vector<uint32_t>& culprit = {}, const std::string& type = "") {
    deopt(ms * kMillisecond, culprit, DeoptKind::invalidated, site, id, cause, type);
    recording.samples.set_last(&recording::Sample::thread, culprit.empty() ? 1 : 0);
  }
  void cpu(uint64_t ms, const std::vector<uint32_t>& sites, uint32_t count, uint32_t task = recording::kNoSite) {
    recording.samples.push_back({.time_ns = ms * kMillisecond,
                                 .count = count,
                                 .stack = stack(sites),
                                 .labels = task == recording::kNoSite ? 0 : compiling(task)});
  }

  void retarget_twelve_times() {
    const std::vector<uint32_t> culprit{code("main", 9), code("retarget", 20),
                                        java(Tier::c2, {call("setTarget", 155, "java/lang/invoke/MutableCallSite"),
                                                        call("setTargetNormal", 270, "java/lang/invoke/CallSite")})};
    for (uint32_t i = 1; i <= 12; ++i) {
      invalidate(100 * i, code("poll", 40 + i % 2), 1000 + i, "call_site", culprit);
      frame(100 * i + 1, code("poll", 42), 1000 + i);
    }
  }

  deopt::Analysis analysis() const { return deopt::analyze(build_profile(recording)); }
  std::string report(size_t rows = 10) const { return write_report_text(build_report(build_profile(recording)), rows); }
  std::string json() const { return write_report_json(build_report(build_profile(recording))); }
  std::string show(const ViewOptions& view, Format format = Format::collapsed) const {
    return test::render(recording, view, format);
  }

  // "METHOD REASON COUNT+FRAMES COMPILING/SLOWER", in their order.
  std::string sites() const {
    std::ostringstream text;
    for (const deopt::Site& site : analysis().sites) {
      text << site.scopes.back().method.name << ' ' << site.reason << ' ' << site.count << '+' << site.frames << ' '
           << site.cost.compiling / kMillisecond << '/' << site.cost.slower_tiers / kMillisecond << '\n';
    }
    return text.str();
  }
};

BOOST_FIXTURE_TEST_SUITE(deopt_analysis, Run)

BOOST_AUTO_TEST_CASE(a_site_is_a_reason_at_a_bytecode_in_a_compiled_method) {
  for (uint32_t id = 1; id <= 3; ++id) trap(id, java(Tier::c2, {call("main", 10), call("get", 31)}), id);
  trap(4, java(Tier::c2, {call("sum", 20), call("get", 31)}), 4);
  trap(5, java(Tier::c2, {call("sum", 20), call("get", 32)}), 5);
  trap(6, java(Tier::c2, {call("sum", 20), call("get", 32)}), 6, "null_check");
  deopt(7, {}, DeoptKind::routine, code("main"), 7, "osr");
  BOOST_TEST(sites() ==
             "main unstable_if 3+0 0/0\nsum unstable_if 1+0 0/0\nsum unstable_if 1+0 0/0\nsum null_check 1+0 0/0\n");
  BOOST_TEST(has(report(), "6 traps, 0 invalidations and 0 running frames, at 4 sites in 2 compiled methods\n"));
  BOOST_TEST(has(report(), "Routine   1 frame "));
  BOOST_TEST(has(report(1), "trap: unstable_if  a/Shop.get (Shop.java:31)\n"));
  BOOST_TEST(has(report(1), " inlined into a/Shop.main (Shop.java:10)\n  and 3 more sites\n"));
  recording::Site same_line = recording.sites[code("get", 31)];
  std::vector<recording::JavaFrame> frames(same_line.frames.begin(), same_line.frames.end());
  frames[0].bci = 5;
  same_line.frames = frames;
  recording.sites.push_back(same_line);
  trap(8, recording.sites.last_index(), 8);
  BOOST_TEST(has(report(1), "a/Shop.get (Shop.java:31) bci 31\n"));
}

BOOST_AUTO_TEST_CASE(a_frame_joins_what_ended_its_compilation_in_any_order) {
  frame(9, code("a"), 1);
  frame(11, code("a"), 1, "unknown");
  invalidate(10, code("a"), 1, "call_site");
  trap(20, code("b"), 2, "class_check", "maybe_recompile");
  trap(21, code("b"), 2);
  frame(22, code("b"), 2);
  invalidate(35, code("c"), 3, "unknown");
  frame(30, code("c"), 3, "patching");
  trap(40, code("d"), 4, "range_check", "none");
  frame(41, code("d"), 4);
  BOOST_TEST(sites() ==
             "a call_site 1+2 0/0\nb class_check 1+0 0/0\nb unstable_if 1+1 0/0\nc patching 1+1 0/0\n"
             "d range_check 1+0 0/0\nd invalidated 1+0 0/0\n");
}

BOOST_AUTO_TEST_CASE(a_sample_is_charged_to_its_methods_latest_site) {
  const uint32_t interpreted = code("f", 1, Tier::interpreted);
  cpu(50, {interpreted}, 100);  // before the first trap
  cpu(60, {}, 100, code("f"));
  trap(200, code("f", 2), 2, "null_check");
  trap(100, code("f", 1), 1);
  cpu(110, {interpreted, stub("runtime")}, 1);
  cpu(120, {code("f", 1, Tier::c1_profiling)}, 2);
  cpu(130, {}, 4, code("f"));
  cpu(140, {code("f")}, 100);                                     // as fast as before
  cpu(150, {interpreted, code("g", 1, Tier::interpreted)}, 100);  // a callee's time
  cpu(160, {}, 100, code("g"));
  cpu(210, {}, 8, code("f", 1, Tier::c1_profiling));
  cpu(220, {interpreted}, 16);
  deopt(230 * kMillisecond, {interpreted}, DeoptKind::routine, interpreted, 3, "osr");
  BOOST_TEST(sites() == "f null_check 1+0 80/160\nf unstable_if 1+0 40/30\n");
  BOOST_TEST(analysis().cost.total() == 310 * kMillisecond);
  BOOST_TEST(has(report(), "310.0 ms             2      2  a/Shop.f\n"));
}

BOOST_AUTO_TEST_CASE(time_in_the_deoptimizer_goes_to_the_threads_nearest_event) {
  trap(100, code("f"), 1);
  invalidate(101, code("g"), 2, "call_site", {code("retarget")});
  frame(200, code("g"), 2);
  deopt(300 * kMillisecond, {}, DeoptKind::routine, code("h"), 3, "osr");
  cpu(99, {code("f"), stub("UncommonTrapBlob")}, 1);
  cpu(102, {code("f", 1, Tier::interpreted), stub("UncommonTrapBlob"), stub("unpack")}, 2);
  cpu(199, {code("main"), stub("DeoptimizationBlob")}, 4);
  cpu(201, {stub("DeoptimizationBlob"), code("loadClass")}, 100);
  cpu(299, {stub("DeoptimizationBlob")}, 100);
  BOOST_TEST(sites() == "g call_site 1+1 0/0\nf unstable_if 1+0 0/0\n");
  BOOST_TEST(analysis().sites[0].cost.deoptimizing == 40 * kMillisecond);
  BOOST_TEST(analysis().sites[1].cost.deoptimizing == 30 * kMillisecond);
}

BOOST_AUTO_TEST_CASE(losing_c1_code_does_not_pay_for_the_first_c2_compilation) {
  invalidate(1, code("f", 1, Tier::c1_profiling), 1, "class_loading");
  cpu(2, {code("f", 1, Tier::interpreted)}, 1);
  cpu(3, {}, 2, code("f", 1, Tier::c1_profiling));
  cpu(4, {code("f", 1, Tier::c1_profiling)}, 100);
  cpu(5, {}, 100, code("f"));
  BOOST_TEST(sites() == "f class_loading 1+0 20/10\n");
}

BOOST_AUTO_TEST_CASE(random_runs_lose_no_event_and_charge_each_slow_sample_once) {
  std::mt19937 random(4);
  std::map<std::string, uint64_t> first_ms;
  std::vector<std::pair<std::string, uint64_t>> slow;
  for (int i = 0; i < 600; ++i) {
    const std::string name(1, static_cast<char>('a' + random() % 12));
    const uint64_t ms = random() % 1000;
    if (i % 2 == 0) {
      cpu(ms, {code(name, 1, Tier::interpreted)}, 1);
      slow.emplace_back(name, ms);
      continue;
    }
    const auto id = static_cast<uint32_t>(name[0] * 100 + random() % 20);
    if (i % 3 == 0) frame(ms, code(name, random() % 4), id, "patching");
    if (i % 3 != 0) invalidate(ms, code(name), id, i % 3 == 1 ? "call_site" : "unknown");
    first_ms[name] = std::min(ms, first_ms.try_emplace(name, ms).first->second);
  }
  const uint64_t charged =
      std::count_if(slow.begin(), slow.end(), [&](const auto& each) { return each.second >= first_ms.at(each.first); });
  uint64_t events = 0;
  for (const deopt::Site& site : analysis().sites) events += site.count + site.frames;
  BOOST_TEST(events == 300U);
  BOOST_TEST(analysis().cost.total() == charged * 10 * kMillisecond);
}

BOOST_AUTO_TEST_CASE(warm_up_is_no_storm) {
  uint32_t id = 0;
  for (uint32_t line = 1; line <= 20; ++line) trap(line, code("visit", line), ++id);
  for (uint32_t i = 0; i < 16; ++i) trap(30 + i, code("visit", 50), 100 + i / 4, "class_check", "maybe_recompile");
  for (uint32_t depth = 0; depth < 500; ++depth) trap(60, code("recurse"), 200);
  BOOST_TEST(analysis().storms.empty());
  BOOST_TEST(!has(show({}, Format::text), "Storm"));
}

BOOST_AUTO_TEST_CASE(twelve_call_site_changes_are_a_storm_that_ranks_first) {
  for (uint32_t depth = 0; depth < 50; ++depth) trap(1, code("recurse"), 1);
  retarget_twelve_times();
  BOOST_TEST(sites() == "poll call_site 12+12 0/0\nrecurse unstable_if 50+0 0/0\n");
  const std::string storm = "a/Shop.poll lost 12 compilations in 1.10 s";
  BOOST_TEST(has(report(), "Storms\n  " + storm + "\n"));
  BOOST_TEST(has(report(),
                 "call_site, on thread \"main\"\n"
                 "               at java/lang/invoke/MutableCallSite.setTarget (Shop.java:155)\n"
                 "               at a/Shop.retarget (Shop.java:20)\n"
                 "               at a/Shop.main (Shop.java:9)\n"));
  BOOST_TEST(has(json(), "\"kind\": \"recompilation\",\n        \"site\": 0,\n        \"count\": 12,"));
  BOOST_TEST(has(show({}, Format::text), "  Storm     " + storm + "; see hotseam report\n"));
  BOOST_TEST(has(show({}, Format::html), storm));
  BOOST_TEST(!has(show({.exclude = {"*poll"}}, Format::html), "Shop.poll"));
}

BOOST_AUTO_TEST_CASE(a_lambda_form_follows_the_method_that_it_fell_with) {
  const uint32_t form = java(Tier::c2, {call("invoke", 0, "java/lang/invoke/LambdaForm$MH")});
  for (uint32_t id = 1; id <= 13; ++id) invalidate(id, form, id, "call_site");
  retarget_twelve_times();
  BOOST_TEST(sites() == "poll call_site 12+12 0/0\ninvoke call_site 13+0 0/0\n");
}

BOOST_AUTO_TEST_CASE(storms_begin_at_their_documented_limits) {
  const auto storms_after = [&](uint32_t count, const auto& add) {
    for (uint32_t i = 1; i < count; ++i) add(i);
    const size_t before = analysis().storms.size();
    add(count);
    return std::to_string(before) + " " + std::to_string(analysis().storms.size());
  };
  BOOST_TEST(storms_after(9, [&](uint32_t i) { trap(i, code("same"), i); }) == "0 1");
  BOOST_TEST(storms_after(40, [&](uint32_t i) { trap(i, code("wide", i), 100 + i); }) == "1 2");
  BOOST_TEST(storms_after(100, [&](uint32_t i) { trap(i, code("kept"), 500, "unstable_if", "none"); }) == "2 3");
  BOOST_TEST(has(report(), "a/Shop.kept (Shop.java:1) took the same trap 100 times in 99.0 ms\n"));
}

BOOST_AUTO_TEST_CASE(a_culprit_gathers_all_that_it_invalidated) {
  invalidate(1, code("a"), 1, "class_loading", {code("load", 7)}, "a/Gift$$Lambda$1/0x0001");
  invalidate(2, code("b"), 2, "class_loading", {code("load", 7)}, "a/Gift$$Lambda$2/0x0002");
  invalidate(3, code("c"), 3, "unknown");
  BOOST_TEST(analysis().culprits.size() == 1U);
  BOOST_TEST(has(report(), "2  class_loading of a/Gift$$Lambda, on thread \"main\"\n"));
  BOOST_TEST(has(report(), "invalidated a/Shop.a and 1 other method\n"));
}

BOOST_AUTO_TEST_CASE(every_reason_of_jdk_8_to_25_is_explained_and_a_new_one_still_prints) {
  std::set<std::string_view> meanings{explain(DeoptKind::trap, "brand_new").meaning};
  for (const std::string_view reason :
       split("none null_check null_assert_or_unreached0 range_check class_check array_check "
             "intrinsic_or_type_checked_inlining "
             "bimorphic_or_optimized_type_check profile_predicate auto_vectorization_check unloaded uninitialized "
             "initialized "
             "unreached unhandled constraint div0_check age predicate loop_limit_check speculate_class_check "
             "speculate_null_check "
             "speculate_null_assert rtm_state_change unstable_if unstable_fused_if receiver_constraint aliasing "
             "transfer_to_interpreter not_compiled_exception_handler unresolved jsr_mismatch tenured",
             ' ')) {
    BOOST_TEST(meanings.insert(explain(DeoptKind::trap, reason).meaning).second, reason);
  }
  for (const char* cause :
       {"call_site", "class_loading", "redefinition", "predicate", "patching", "invalidated", "unknown"}) {
    BOOST_TEST(meanings.insert(explain(DeoptKind::frame, cause).meaning).second, cause);
  }
  trap(1, code("f"), 1, "brand\nnew");
  BOOST_TEST(has(report(), "1  trap: brand\\x0anew, at 1 site\n"));
}

BOOST_AUTO_TEST_CASE(none_is_said_only_if_they_were_captured) {
  BOOST_TEST(has(report(), "Deoptimizations\n  None.\n"));
  BOOST_TEST(test::caveats_of(recording, Event::deopt).empty());
  recording.run.events.remove(Event::deopt);
  BOOST_TEST(has(report(), "not captured, because of 'nodeopt'"));
  BOOST_TEST(has(json(), "\"captured\": false"));
  BOOST_TEST(!has(json(), "\"traps\""));
  BOOST_TEST(has(show({.event = Event::deopt}, Format::text), "Caveats\n  - deoptimizations were not captured"));
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_FIXTURE_TEST_SUITE(deopt_views, Run)

BOOST_AUTO_TEST_CASE(the_event_chooses_the_stacks_and_the_unit) {
  cpu(1, {code("work")}, 3);
  trap(2, java(Tier::c2, {call("main", 10), call("get", 31)}), 1);
  frame(3, code("poll"), 2);
  invalidate(3, code("poll"), 2, "call_site", {code("retarget")});
  invalidate(4, code("idle"), 3, "unknown");
  deopt(5, {code("loop")}, DeoptKind::routine, code("loop"), 4, "osr");
  recording.samples.set_last(&recording::Sample::end, WalkEnd::truncated);
  BOOST_TEST(
      show({.event = Event::deopt, .total = true, .simple = true}) ==
      "Shop.main;Shop.get;[trap: unstable_if] 1\nShop.poll;[frame: invalidated] 1\n"
      "Shop.retarget;Shop.poll;[invalidated: call_site] 1\n[no culprit known];Shop.idle;[invalidated: unknown] 1\n");
  const std::string text = show({.event = Event::deopt, .total = true}, Format::text);
  BOOST_TEST(has(text, "Events    1 trap, 2 invalidations and 1 running frame; 1 routine left out\n"));
  BOOST_TEST(has(text, " 1   25.0%  [trap: unstable_if]\n"));
  BOOST_TEST(has(text, " 2   50.0%   50.0%  a/Shop.poll\n"));
  for (const char* word : {"CPU", "sample", " ns ", "Caveats"}) BOOST_TEST(!has(text, word), word);

  BOOST_TEST(show({}) == "a/Shop.work 3\n");
  BOOST_TEST(has(show({}, Format::text), "Samples   3 (30.0 ms)\n"));
  BOOST_TEST(test::caveats_of(recording).empty());
  recording.samples.set(0, &recording::Sample::event, Event::crash);
  BOOST_TEST(has(test::caveats_of(recording).at(0), "no samples"));
}

BOOST_AUTO_TEST_CASE(a_compile_task_stands_on_the_broker_or_else_low_in_the_jvm) {
  const uint32_t start = native("libc.so.6", 1, {{"start_thread"}});
  const uint32_t loop = native("libjvm.so", 2, {{"CompileBroker::compiler_thread_loop()"}});
  const uint32_t invoke =
      native("libjvm.so", 3, {{"CompileBroker::invoke_compiler_on_method(CompileTask*)"}, {"post"}});
  const uint32_t task = code("poll");
  cpu(1, {start, loop, invoke}, 1, task);
  cpu(2, {start, loop}, 2, task);
  cpu(3, {start, native("libjvm.so", 4, {}), native("libjvm.so", 5, {})}, 3, task);
  cpu(4, {}, 4, task);
  BOOST_TEST(show({}) ==
             "[no frames];[compiling a/Shop.poll] 4\n"
             "start_thread;CompileBroker::compiler_thread_loop;CompileBroker::invoke_compiler_on_method;[compiling "
             "a/Shop.poll];post 1\n"
             "start_thread;CompileBroker::compiler_thread_loop;[compiling a/Shop.poll] 2\n"
             "start_thread;libjvm.so+0x4;[compiling a/Shop.poll];libjvm.so+0x5 3\n");
  BOOST_TEST(
      has(show({.lines = true, .signatures = true, .annotate = true, .dotted = true}), ";[compiling a.Shop.poll()V];"));
  BOOST_TEST(has(show({}, Format::text), " 2   20.0%   30.0%  CompileBroker::compiler_thread_loop\n"));
}

BOOST_AUTO_TEST_CASE(the_crash_report_lists_the_latest) {
  for (uint32_t i = 1; i <= 20; ++i) trap(i, code("old", i), i);
  invalidate(900, code("poll", 40), 97, "class_loading", {code("load")}, "a/Gift");
  frame(901, code("poll"), 97);
  trap(800, java(Tier::c2, {call("main", 10), call("get", 31)}), 93);
  deopt(950 * kMillisecond, {}, DeoptKind::routine, code("loop"), 4, "osr");
  cpu(1000, {stub("fault")}, 1);
  recording.samples.set_last(&recording::Sample::event, Event::crash);
  recording.crash = {.sample = static_cast<uint32_t>(recording.samples.size() - 1)};
  const std::string text = crash::write_crash_report(build_profile(recording), {});
  BOOST_TEST(has(text, "\n0 samples, 0.0 ms of CPU time"));
  BOOST_TEST(has(text, "  after 2 earlier ones\n   -997.0 ms  trap"));
  BOOST_TEST(has(text,
                 "   -200.0 ms  trap: unstable_if (reinterpret)  a/Shop.get (Shop.java:31) inlined into a/Shop.main "
                 "(Shop.java:10), compile id 93, thread \"main\"\n"
                 "   -100.0 ms  invalidated: class_loading (a/Gift)  a/Shop.poll (Shop.java:40), compile id 97, with 1 "
                 "running frame, thread \"main\"\n\n"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::output
