// The figures follow from the table in server_recording.hpp.
#include <boost/test/unit_test.hpp>

#include "analysis/idle.hpp"
#include "output/text/report.hpp"
#include "output/words/json.hpp"
#include "profile/ownership.hpp"
#include "tests/output/has.hpp"
#include "tests/output/render.hpp"
#include "tests/output/server_recording.hpp"

namespace hotseam::output {
namespace {

using test::has;
using test::server_recording;
using test::StackBuilder;

std::string findings_in(const std::string& text) {
  const size_t start = text.find("\nFindings\n");
  BOOST_REQUIRE_MESSAGE(start != std::string::npos, text);
  return text.substr(start + 10, text.find("\nThe run\n") - start - 10);
}

std::string findings_of(const recording::Recording& recording, const ViewOptions& options = {}) {
  return findings_in(test::render(recording, options, Format::text));
}

BOOST_AUTO_TEST_SUITE(first_findings)

BOOST_AUTO_TEST_CASE(are_ranked_by_cost_and_charge_the_application) {
  BOOST_CHECK_EQUAL(
      findings_of(server_recording()),
      "  1. JIT compilation takes 40.0% of the CPU time; the costliest method to compile is Shop.handle (25.0%).\n"
      "  2. Shop.handle takes 30.0% of the CPU time, with 24.0% at Shop.java:10, mostly in String.format.\n"
      "  3. Threads wait 2.00 s in all in Shop.handle, at Shop.java:13, mostly for a lock of class Rates.\n"
      "  4. GC takes 15.0% of the CPU time, mostly for evacuation, and stops the application for 500.0 ms (5.0% of the "
      "run), at most 500.0 ms at a time.\n"
      "  5. Cart.total takes 12.0% of the CPU time, at Cart.java:5.\n");
}

BOOST_AUTO_TEST_CASE(are_the_same_in_the_summary_the_report_its_json_and_the_page) {
  for (const Event event : {Event::cpu, Event::wall}) {
    recording::Recording recording = server_recording();
    recording.run.main_event = event;
    const std::string summary = findings_of(recording, {.event = event});
    const Report report = build_report(build_profile(recording));
    BOOST_CHECK_EQUAL(findings_in(write_report_text(report, 10)), summary);
    const std::string page = test::render(recording, {}, Format::html);
    const Json json = Json::parse(write_report_json(report))["findings"];
    BOOST_CHECK_EQUAL(json.size(), event == Event::cpu ? 5U : 4U);
    for (const Json& finding : json) {
      BOOST_TEST(has(summary, finding["text"]));
      BOOST_TEST(page.find(finding["text"]) != std::string::npos);
    }
  }
}

BOOST_AUTO_TEST_CASE(leave_out_what_does_not_matter) {
  StackBuilder b;
  b.cpu({"a/Shop.main:3"}, 950);
  b.cpu({"a/Shop.main:4", "a/Shop.rare:9"}, 10);
  b.cpu({"libjvm.so`G1ParScanThreadState::trim_queue"}, 20, b.thread("GC Thread#0"));
  b.cpu({"libjvm.so`C2Compiler::compile_method"}, 20, b.thread("C2 CompilerThread0"));
  BOOST_CHECK_EQUAL(findings_of(b.recording), "  1. Shop.main takes 95.0% of the CPU time, at Shop.java:3.\n");
}

BOOST_AUTO_TEST_CASE(name_a_costly_thread_that_has_no_java_frame) {
  StackBuilder b;
  b.cpu({"a/Shop.main:3"}, 40);
  b.cpu({"libc.so.6`start_thread", "libcodec.so`encode", "libc.so.6`memcpy"}, 60, b.thread("codec"));
  BOOST_TEST(has(findings_of(b.recording), "  1. encode takes 60.0% of the CPU time, mostly in memcpy.\n"));
}

BOOST_AUTO_TEST_CASE(follow_the_patterns_and_name_nothing_that_they_drop) {
  const std::string text = findings_of(server_recording(), {.require = {"*.handle", "*Cart*"}, .exclude = {"*.total"}});
  BOOST_TEST(has(text, "Cart.lambda takes 100.0% of the CPU time, at Cart.java:7.\n"));
  BOOST_TEST(!has(text, "total"));
  BOOST_TEST(!has(text, "Rates"));
}

BOOST_AUTO_TEST_CASE(of_wall_clock_time_are_about_the_working_threads) {
  const std::string text = findings_of(server_recording(), {.event = Event::wall});
  BOOST_TEST(text.starts_with("  1. Shop.handle takes 80.0% of the working threads' time, with 50.0% at Shop.java:13, "
                              "mostly blocked on a monitor.\n"),
             text);
  BOOST_TEST(has(
      text,
      "Rates.reload takes 20.0% of the working threads' time, at Rates.java:88, mostly sleeping, in Thread.sleep."));
  BOOST_TEST(has(text, "Idle threads and hotseam's own have 83.3% of all the time (50.00 s)"));
  BOOST_TEST(!has(text, "futex"));
}

BOOST_AUTO_TEST_CASE(charge_a_call_in_a_script_to_the_method_that_has_it) {
  StackBuilder b;
  const uint32_t method = b.java(Tier::c2, {{{"rates", "RUBY$method$sum$0", "()V", "rates.rb"}, 4}});
  const uint32_t call = b.java(Tier::c2, {{{"rates", "invokeOther1:+", "()V", "rates.rb"}, 4}});
  b.sample({method, call}, 10);
  BOOST_CHECK_EQUAL(findings_of(b.recording),
                    "  1. rates.RUBY$method$sum$0 takes 100.0% of the CPU time, at rates.rb:4.\n");
}

BOOST_AUTO_TEST_CASE(reach_a_script_through_its_runtime) {
  StackBuilder b;
  const uint32_t reload = b.java(Tier::c2, {{{"tmp/rates", "RUBY$method$reload$1", "()V", "/tmp/rates.rb"}, 12}});
  std::vector<uint32_t> culprit =
      b.sites({"java/lang/invoke/Invokers$Holder.linkToCallSite:0", "org/jruby/RubyModule.const_set:5",
               "org/jruby/Invalidator.invalidate:6", "java/lang/invoke/SwitchPoint.invalidateAll:7"});
  culprit.insert(culprit.begin(), {b.site("org/jruby/Main.main:1"), reload});
  b.cpu({"a/Shop.poll:1"}, 1);
  for (uint32_t id = 1; id <= 12; ++id) {
    b.deopt(id * uint64_t{1'000'000}, culprit, DeoptKind::invalidated, b.site("a/Shop.poll:1"), id, "call_site");
  }
  BOOST_TEST(has(findings_of(b.recording),
                 "Shop.poll lost 12 compilations in 11.0 ms, because of rates.RUBY$method$reload$1 (rates.rb:12).\n"));
  BOOST_TEST(has(write_report_text(build_report(build_profile(b.recording)), 10),
                 "at org/jruby/RubyModule.const_set (RubyModule.java:5)\n"
                 "               at tmp/rates.RUBY$method$reload$1 (rates.rb:12)\n    Why"));
  BOOST_TEST(!has(findings_of(b.recording, {.exclude = {"*reload*"}}), "reload"));
}

BOOST_AUTO_TEST_CASE(know_whose_a_class_is) {
  for (const char* type : {"Main", "com/sun/tools/javac/Main", "javassist/CtClass", "org/python/pycode/_pyx0",
                           "scalatags/Text", "user$eval1"}) {
    BOOST_TEST((rank_of_class(type) == Rank::application), type);
  }
  for (const char* type :
       {"org/jruby/Ruby", "groovy/lang/Closure", "clojure/core$map", "kotlin.collections.Maps", "jdk/nashorn/api/X"}) {
    BOOST_TEST((rank_of_class(type) == Rank::language_runtime), type);
  }
  for (const char* type : {"java/util/Map", "java.util.Map", "sun/nio/ch/Net", "com/sun/net/httpserver/Filter"}) {
    BOOST_TEST((rank_of_class(type) == Rank::jdk), type);
  }
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE(idle_threads)

// Of a thread that does nothing else, beside one that works for `work` of the same 100 intervals.
bool is_idle(const std::vector<std::string>& frames, const std::string& state, uint32_t work = 100) {
  StackBuilder b;
  b.wall(b.thread("other"), frames, state, 100);
  b.wall(0, {"a/Shop.main:1"}, "running", work);
  const View view = test::view_of(b.recording, {.event = Event::wall});
  return Occupations(view).of(view.samples[0].thread, view.samples[0].stack) == Occupation::idle;
}

BOOST_AUTO_TEST_CASE(wait_for_work) {
  BOOST_TEST(
      is_idle({"org/apache/tomcat/ThreadPoolExecutor.getTask:1", "org/apache/tomcat/TaskQueue.take:2"}, "parked"));
  BOOST_TEST(is_idle({"a/Acceptor.run:1", "java/net/ServerSocket.accept:2"}, "native I/O"));
  BOOST_TEST(is_idle({"java/util/TimerThread.mainLoop:1", "java/lang/Object.wait:0"}, "waiting"));
  BOOST_TEST(is_idle({"libjvm.so`VMThread::loop"}, "native wait"));
  BOOST_TEST(is_idle({"a/Flusher.run:1", "java/lang/Thread.sleep:0"}, "sleeping"));
}

BOOST_AUTO_TEST_CASE(are_never_those_that_are_held_up) {
  BOOST_TEST(!is_idle({"a/Shop.pay:1", "java/util/concurrent/locks/ReentrantLock.lock:2"}, "parked"));
  BOOST_TEST(!is_idle({"a/Shop.pay:1"}, "blocked on a monitor"));
  BOOST_TEST(!is_idle({"a/Shop.pay:1", "java/net/Socket.read:2"}, "native I/O"));
  BOOST_TEST(!is_idle(
      {"java/util/concurrent/ThreadPoolExecutor.runWorker:1", "a/Shop.pay:2", "java/util/concurrent/FutureTask.get:3"},
      "parked"));
  BOOST_TEST(!is_idle({"libjvm.so`Compile::Optimize"}, "running"));
}

BOOST_AUTO_TEST_CASE(do_not_include_a_sleep_that_is_all_that_a_program_does) {
  BOOST_TEST(!is_idle({"a/Shop.retry:1", "java/lang/Thread.sleep:0"}, "sleeping", 2));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::output
