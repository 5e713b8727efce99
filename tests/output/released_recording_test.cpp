// A recording that the first release wrote, in format version 2, with every event. Never write it again: it stands for
// users' files. The expected figures are what that release's own command line gave for it.
#include <boost/test/unit_test.hpp>

#include "base/perf_events.hpp"
#include "recording/encode.hpp"
#include "recording/event_totals.hpp"
#include "recording/narrow.hpp"
#include "recording/reader.hpp"
#include "tests/output/has.hpp"
#include "tests/output/render.hpp"
#include "tests/scratch_dir.hpp"

namespace hotseam::output {
namespace {

using test::has;

struct Released {
  static recording::Recording finished(recording::RecordingFile file) {
    recording::apply_finish(file.finish.value(), file.recording);
    return std::move(file.recording);
  }
  static std::string stacks(const recording::Recording& recording, Event event, bool live = false) {
    return test::render(recording, {.event = event, .live = live, .threads = true, .total = true}, Format::collapsed);
  }

  std::string bytes = test::contents_of(HOTSEAM_SOURCE_DIR "/tests/recording/released-version2.hsr");
  recording::RecordingFile file = *recording::read_recording(bytes);
  recording::Recording whole = finished(file);
};

BOOST_FIXTURE_TEST_SUITE(released_recording, Released)

BOOST_AUTO_TEST_CASE(it_opens_whole) {
  BOOST_CHECK(file.recording.format_version == 2 && file.whole_size == bytes.size() && whole.run.ended);
  std::string totals;
  for (const recording::EventTotals& each : recorded_events(whole))
    totals += each.name + " " + std::to_string(each.amount) + " ";
  BOOST_TEST(totals ==
             "cpu 350000000 wall 33800000000 alloc 51672049 lock 209879000 nativemem 4194368 page-faults 20000 ");
  const std::string cpu = stacks(whole, Event::cpu);
  BOOST_TEST(has(cpu, ";Java_hotseam_Natives_workBelowComputedCfa;call_with_computed_cfa;subject::leaf;"));
  BOOST_TEST((has(cpu, "[request vthread=14];") && has(cpu, ";handle_mm_fault_[k]")));
  const std::string deopts = stacks(whole, Event::deopt);
  BOOST_TEST(std::count(deopts.begin(), deopts.end(), '\n') == 3);
  BOOST_CHECK(whole.gc_pauses.size() == 1 && (whole.gc_pauses[0].duration_ns + 50'000) / 100'000 == 867);
  BOOST_TEST(totals_of(whole, Event::alloc)->unexamined_samples == 4U);
  BOOST_TEST(has(stacks(whole, Event::alloc, true), ";Shop.main;[not yet examined];int[] "));
}

// That release merged the small fixtures, and kept one thread.
BOOST_AUTO_TEST_CASE(what_it_merged_and_narrowed_keeps_its_heading) {
  const recording::Recording merged = finished(
      *recording::read_recording(test::contents_of(HOTSEAM_SOURCE_DIR "/tests/recording/merged-version2.hsr")));
  const std::string text = test::render(merged, {}, Format::text);
  for (const char* line :
       {"  Merged    2 files of 2 processes, whose CPU time and pauses are summed\n", "  Ended     with a crash\n",
        "  Samples   1 (10.0 ms)\n", "  Filter    thread 'main'\n", "has no symbol and shows as an offset (once);"}) {
    BOOST_TEST(has(text, line));
  }
  BOOST_TEST(!has(text, "only 1 of the 2"));
  BOOST_TEST(
      has(test::render(merged, {.event = Event::lock}, Format::text), "  - only 1 of the 2 inputs recorded lock\n"));
  BOOST_CHECK(merged.run.sources.size() == 2 && merged.run.compile_id_stride == 1'000'000);
}

BOOST_AUTO_TEST_CASE(its_batches_and_waits_have_durations) {
  ViewOptions view{.event = Event::wall};
  view.from_ns = 630'000'000;
  view.to_ns = 930'000'000;
  view.thread_patterns = {"sleeper"};
  recording::Recording window = whole;
  BOOST_REQUIRE(recording::narrow(window, view));
  BOOST_TEST(totals_of(window, Event::wall)->amount == 300'000'000U);
  BOOST_TEST(test::view_of(whole, {.event = Event::lock}).samples.at(0).duration_ns == 209'879'000U);
}

BOOST_AUTO_TEST_CASE(it_can_be_finished_again_in_place) {
  const Result<recording::RecordingFile> again =
      recording::read_recording(bytes + recording::encode_finish(*file.finish, 2));
  BOOST_REQUIRE(again);
  BOOST_TEST(stacks(finished(*again), Event::cpu) == stacks(whole, Event::cpu));
}

BOOST_AUTO_TEST_CASE(a_new_recording_of_it_has_its_stacks_but_no_stack_memory_or_kernel_address) {
  BOOST_REQUIRE(!file.recording.copied_stacks.empty());
  const recording::RecordingFile encoded = *recording::read_recording(*recording::encode_recording(whole));
  BOOST_TEST(encoded.recording.copied_stacks.empty());
  const recording::Recording again = finished(encoded);
  for (const Event event : kEvents) {
    BOOST_TEST(stacks(again, event) == stacks(whole, event));
  }
  BOOST_TEST(stacks(again, Event::alloc, true) == stacks(whole, Event::alloc, true));
  for (const recording::Site& site : again.sites) BOOST_TEST(site.address < kLowestKernelAddress);
  for (const auto& [address, frames] : again.symbols) BOOST_TEST(address.second < kLowestKernelAddress);
  for (const recording::Module& module : again.modules) BOOST_TEST(module.start < kLowestKernelAddress);
}

BOOST_AUTO_TEST_CASE(a_kernel_frame_with_no_name_shows_no_address) {
  whole.symbols.clear();
  const std::string cpu = stacks(whole, Event::cpu);
  BOOST_TEST((has(cpu, "[unknown]_[k]") && !has(cpu, "ffffffff")));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::output
