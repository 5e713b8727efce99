// Where the CPU went. The stacks are cut down from real ones, and the phases are those of HotSpot's own GC log.
#include <boost/test/unit_test.hpp>
#include <set>

#include "analysis/activity/rules.hpp"
#include "base/text.hpp"
#include "output/text/report.hpp"
#include "tests/output/has.hpp"
#include "tests/output/recording_builder.hpp"
#include "tests/output/render.hpp"

namespace hotseam::output {
namespace {

using test::has;
using test::RecordingBuilder;

// Frames from the root, with ; between them: "java", "stub", "?" for one with no symbol, "c:NAME" for libc's.
void add_activity_sample(RecordingBuilder& b, std::string_view frames, const std::string& thread,
                         const std::string& library = "/jdk/libjvm.so") {
  std::vector<uint32_t> sites;
  for (const std::string_view frame : split(frames, ';')) {
    if (frame == "java") {
      sites.push_back(b.java(Tier::c2, {{{"Shop", "main", "()V", "Shop.java"}, 1}}));
    } else if (frame == "stub") {
      sites.push_back(b.stub("call_stub"));
    } else if (frame == "?") {
      sites.push_back(b.native("/jdk/libjvm.so", 0x10, {}));
    } else if (frame.starts_with("c:")) {
      sites.push_back(b.native("/lib/libc.so.6", 0x10, {{std::string(frame.substr(2))}}));
    } else {
      sites.push_back(b.native(library, 0x10, {{std::string(frame)}}));
    }
  }
  b.recording.threads.push_back({static_cast<uint32_t>(b.recording.threads.size()), thread});
  b.sample(sites, 1, b.recording.threads.size() - 1);
}

// The phase's id, or else the activity's.
std::string_view verdict(std::string_view frames, const std::string& thread = "",
                         const std::string& library = "/jdk/libjvm.so") {
  RecordingBuilder b;
  add_activity_sample(b, frames, thread, library);
  const View profile = test::view_of(b.recording, {.event = Event::cpu});
  const activity::Attribution found =
      activity::Attributor(profile).of(profile.samples.at(0).thread, profile.samples.at(0).stack);
  return found.activity == activity::Activity::gc ? activity::gc_phase_names()[found.gc_phase].id
                                                  : activity::activity_names()[static_cast<size_t>(found.activity)].id;
}

std::string collector_of(std::initializer_list<std::string_view> stacks) {
  RecordingBuilder b;
  for (const std::string_view frames : stacks) add_activity_sample(b, frames, "");
  return activity::Attributor(test::view_of(b.recording, {.event = Event::cpu})).collector();
}

std::string compact_json(const recording::Recording& recording) {
  std::string json = write_report_json(build_report(build_profile(recording)));
  std::erase_if(json, [](char c) { return c == ' ' || c == '\n'; });
  return json;
}

BOOST_AUTO_TEST_SUITE(where_the_cpu_went)

BOOST_AUTO_TEST_CASE(the_innermost_rule_wins_and_callees_inherit_it) {
  BOOST_TEST(verdict("WorkerThread::run;G1RemSet::scan_heap_roots;G1ScanCardClosure::do_oop") == "remembered-set-scan");
  BOOST_TEST(verdict("G1RemSet::scan_heap_roots;G1ParScanThreadState::trim_queue_to_threshold;c:memcpy") ==
             "evacuation");
  BOOST_TEST(verdict("CardTableRS::younger_refs_in_space_iterate;FastScanClosure::do_oop;Generation::promote") ==
             "evacuation");
  BOOST_TEST(verdict("PSParallelCompact::fill_region;ParallelCompactData::calc_new_pointer") == "reference-update");
  BOOST_TEST(verdict("SerialFullGC::invoke_at_safepoint;OopOopIterateDispatch<AdjustPointerClosure>::Table::f") ==
             "reference-update");
  BOOST_TEST(verdict("ScavengeRootsTask::do_it") == "root-scan");
  BOOST_TEST(verdict("WorkerThread::run;SomeNewTask::work") == "other");
}

BOOST_AUTO_TEST_CASE(an_inlined_frame_makes_it_finer) {
  RecordingBuilder b;
  b.sample({b.native("/jdk/libjvm.so", 1, {{"ShenandoahGenerationalUpdateHeapRefsTask<true>::work(unsigned int)"}})},
           3);
  b.sample({b.native("/jdk/libjvm.so", 2,
                     {{"ShenandoahGenerationalUpdateHeapRefsTask<true>::work(unsigned int)"},
                      {"ShenandoahScanRemembered::mark_card_as_dirty(HeapWordImpl**) const"}})},
           2);
  BOOST_TEST(has(compact_json(b.recording),
                 R"("gc":{"collector":"generationalShenandoah","samples":5,"phases":{"evacuation":0,"marking":0,)"
                 R"("remembered-set-scan":0,"card-update":2,"reference-update":3,"compaction":0,)"));
}

BOOST_AUTO_TEST_CASE(a_shared_helper_goes_by_its_callers) {
  BOOST_TEST(verdict("DefNewGeneration::collect;Threads::oops_do") == "root-scan");
  BOOST_TEST(verdict("SerialFullGC::phase1_mark;Threads::oops_do") == "marking");
  BOOST_TEST(verdict("G1FullGCAdjustTask::work;WeakProcessor::Task::work") == "reference-update");
  BOOST_TEST(verdict("VM_HeapDumper::doit;Threads::oops_do") == "jvm");
  BOOST_TEST(verdict("G1CMTask::do_marking_step;SpinPause") == "waiting");
  BOOST_TEST(verdict("java;ObjectMonitor::enter;SpinPause") == "jvm");
  BOOST_TEST(verdict("ZMark::drain;ZRelocate::relocate_object") == "reference-update");
  BOOST_TEST(verdict("ZRelocateTask::work;ZRelocate::relocate_object") == "evacuation");
  BOOST_TEST(verdict("ZDriverMajor::run_thread;ZStatPhaseConcurrent::register_end;write") == "heuristics");
}

BOOST_AUTO_TEST_CASE(the_rest_goes_by_whose_code_runs) {
  BOOST_TEST(verdict("c:start_thread;JavaCalls::call_helper;stub;java") == "application");
  BOOST_TEST(verdict("java;stub") == "application");
  BOOST_TEST(verdict("java;c:read") == "native");
  BOOST_TEST(verdict("java;JVM_DefineClass;c:malloc") == "jvm");
  BOOST_TEST(verdict("java;c:steal_marking_work") == "native");
  BOOST_TEST(verdict("CompileBroker::compiler_thread_loop;G1BarrierSetC2::post_barrier;c:malloc") == "jit");
  BOOST_TEST(verdict("java;ShenandoahRuntime::load_reference_barrier_strong") == "barriers");
  BOOST_TEST(verdict("java;G1BarrierSetRuntime::write_ref_field_post_entry;G1RemSet::refine_card_concurrently") ==
             "card-update");
}

BOOST_AUTO_TEST_CASE(a_threads_name_counts_only_where_the_frames_do_not_tell) {
  BOOST_TEST(verdict("c:start_thread;?;?", "GC Thread#3") == "other");
  BOOST_TEST(verdict("c:start_thread;?;c:malloc", "C2 CompilerThre") == "jit");
  BOOST_TEST(verdict("c:start_thread;?", "VM Thread") == "jvm");
  BOOST_TEST(verdict("?;stub;java;c:read", "G1 Service desk") == "native");
  BOOST_TEST(verdict("WorkerThread::run;VM_HeapDumper::work", "GC Thread#0") == "jvm");
}

BOOST_AUTO_TEST_CASE(a_name_with_no_library_is_enough) {
  BOOST_TEST(verdict("start_thread;libjvm.so`G1CMTask::do_marking_step;memset", "", "") == "marking");
  BOOST_TEST(verdict("java;JVM_Clone;memcpy", "", "") == "jvm");
  BOOST_TEST(verdict("java;rocksdb::DBImpl::Get;SpinPause", "", "") == "native");
}

BOOST_AUTO_TEST_CASE(the_collector_is_the_most_exact_that_ran) {
  BOOST_TEST(collector_of({"ZMark::drain"}) == "ZGC");
  BOOST_TEST(collector_of({"ZMark::drain", "ZRemembered::scan_page"}) == "generational ZGC");
  BOOST_TEST(collector_of({"G1MarkSweep::mark_sweep_phase1;MarkSweep::follow_stack"}) == "G1");
  BOOST_TEST(collector_of({"PSScavenge::invoke", "VM_G1CollectFull::doit"}) == "Parallel, G1");
  BOOST_TEST(collector_of({"java;G1CollectedHeap::expand"}).empty());
}

BOOST_AUTO_TEST_CASE(no_pattern_is_empty_or_in_two_rules) {
  std::set<std::string_view> seen;
  for (const activity::Rule& rule : activity::rules()) {
    for (const std::string_view pattern : split(rule.patterns, ' ')) {
      BOOST_TEST((pattern.size() > 3 && seen.insert(pattern).second), "'" << pattern << "' in " << rule.patterns);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_summary_and_the_report_give_the_split_and_the_pauses) {
  recording::Recording shop = test::shop_recording();
  const std::string tables =
      "\nWhere the CPU went\n"
      "  samples   share  activity\n"
      "       50   50.0%  application\n"
      "       25   25.0%  GC\n"
      "       25   25.0%  native code\n"
      "\nGC phases (G1)\n"
      "  samples   share   of GC  phase\n"
      "       20   20.0%   80.0%  remembered-set scan\n"
      "        5    5.0%   20.0%  other\n";
  BOOST_TEST(has(test::render(shop, {}, Format::text), tables));
  BOOST_TEST(has(write_report_text(build_report(build_profile(shop)), 10), tables + "\nPauses\n  Not known"));
  BOOST_TEST(has(compact_json(shop), R"("other":5},"notes":[],"pauses":null})"));
  BOOST_TEST(has(compact_json(shop), R"({"application":50,"gc":25,"jit":0,"jvm":0,"native":25,"unknown":0})"));
  shop.run.has_pauses = true;
  BOOST_TEST(has(compact_json(shop), R"({"count":0,"total_ns":0,"longest_ns":0,"longest_at_ns":null,)"));
  shop.gc_pauses = {{100'000'000, 5'000'000, 1'000'000, false}, {1'200'000'000, 20'000'000, 5'000'000}};
  BOOST_TEST(has(write_report_text(build_report(build_profile(shop)), 10),
                 "  Count     2, of which 1 for GC\n  Total     25.0 ms (1.0% of the time)\n"
                 "              6.0 ms (0.2% of the time) reaching safepoints\n"
                 "              15.0 ms (0.6% of the time) collecting\n"
                 "              4.0 ms (0.2% of the time) in other operations\n"
                 "  Longest   20.0 ms, at 1.20 s of the recording\n\n"));
  BOOST_TEST(has(compact_json(shop), R"({"count":2,"total_ns":25000000,"longest_ns":20000000,)"));
  BOOST_TEST(has(compact_json(shop), R"("reaching_ns":6000000,"gc_ns":15000000,"other_ns":4000000,"gc_count":1})"));
  shop.gc_pauses = {{0, 900'000'000, 890'000'000}};
  BOOST_TEST(has(write_report_text(build_report(build_profile(shop)), 10), "waiting for the last thread to stop"));
}

BOOST_AUTO_TEST_CASE(the_report_says_why_phases_are_missing) {
  RecordingBuilder b;
  add_activity_sample(b, "c:start_thread;?", "GC Thread#0");
  add_activity_sample(b, "c:start_thread;?", "VM Thread");
  const std::string text = write_report_text(build_report(build_profile(b.recording)), 10);
  BOOST_TEST(has(text, "100.0% of GC has no phase, because libjvm.so has no symbols"));
  BOOST_TEST(has(text, "the VM thread's 50.0% counts as the rest of the JVM"));
}

BOOST_AUTO_TEST_CASE(what_takes_cpu_samples_is_null_without_them) {
  RecordingBuilder b;
  test::record_only(b.recording, {Event::alloc});
  b.recording.run.events.set(Event::deopt);
  const uint32_t site = b.java(Tier::c2, {{{"Shop", "main", "()V", "Shop.java"}, 1}});
  b.deopt(1, {site}, DeoptKind::trap, site, 7, "unstable_if", "reinterpret");
  const std::string json = compact_json(b.recording);
  BOOST_TEST(has(json, R"("activities":null,"gc":{"collector":null,"samples":null,"phases":null,)"));
  BOOST_TEST(has(json, R"("cost":null,"storm":false)"));
  BOOST_TEST(!has(json, "total_ns"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::output
