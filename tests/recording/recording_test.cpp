// What single records of the file format hold, and their limits.
#include <boost/test/unit_test.hpp>
#include <random>

#include "recording/reader.hpp"
#include "recording/writer.hpp"
#include "tests/recording/describe.hpp"
#include "tests/recording/run_of.hpp"

namespace hotseam::recording {
namespace {

BOOST_AUTO_TEST_SUITE(format)

BOOST_AUTO_TEST_CASE(a_pause_across_a_seam_is_whole_in_the_file_in_which_it_ends) {
  Writer writer{test::run_of(0, 1, 1)};
  writer.keep_definitions();
  writer.gc_pause({700, 50});
  const Result<RecordingFile> first = read_recording(writer.take_chunk());
  writer.next_file(0, 1000);
  writer.gc_pause({900, 150});
  writer.gc_pause({1300, 20});
  const Result<RecordingFile> second = read_recording(writer.take_chunk());
  BOOST_REQUIRE(first && second);
  BOOST_TEST(pauses_of(first->recording) == "700 50 ");
  BOOST_TEST(pauses_of(second->recording) == "0 150 300 20 ");
}

BOOST_AUTO_TEST_CASE(the_parts_of_a_pause_are_joined) {
  Writer writer{test::run_of(0, 1, 1)};
  writer.gc_pause({100, 50, 50, false});
  writer.gc_pause({150, 30, 10, true});
  writer.gc_pause({181, 5, 1, false});
  BOOST_TEST(pauses_of(read_recording(writer.take_chunk())->recording) == "100 80 reaching 60 1 181 5 reaching 1 0 ");
}

BOOST_AUTO_TEST_CASE(a_copied_stack_reads_back_and_its_zeros_take_a_bit_a_word) {
  constexpr uint64_t kFrom = 0x7f00'1234'5000;
  std::mt19937_64 random(3);
  for (const size_t words_apart : {1, 64}) {
    std::vector<uint64_t> stack(4096);
    for (size_t i = 0; i < stack.size(); i += words_apart) {
      const std::array<uint64_t, 3> kinds{kFrom + random() % 40'000, 0x7f55'0000'0000 + random() % 9'000'000, random()};
      stack[i] = kinds[random() % (words_apart == 1 ? 3 : 2)];
    }
    const std::string bytes = std::string(reinterpret_cast<const char*>(stack.data()), stack.size() * 8) + "end";
    StackSnapshot start{.known_registers = 1 << 7 | 1 << 16, .copied_from = kFrom};
    start.registers[3] = 33;
    start.registers[7] = kFrom;
    start.registers[16] = 16;
    Writer writer{test::run_of(0, 1, 1)};
    writer.thread(1, 1, "main");
    writer.sample({0, 1, 1, WalkEnd::whole}, {});
    writer.copied_stack(0, start, {}, bytes);
    const std::string file = writer.take_chunk();
    const CopiedStack copied = read_recording(file)->recording.copied_stacks.at(0);
    start.registers[3] = 0;
    BOOST_CHECK(copied.bytes == bytes && copied.start.registers == start.registers);
    if (words_apart != 1) BOOST_TEST(file.size() < 1000U);
  }
}

BOOST_AUTO_TEST_CASE(a_thread_that_goes_on_standing_still_takes_a_bit) {
  Writer writer{test::run_of(0, 1, 1)};
  std::vector<uint64_t> threads;
  for (uint32_t id = 1; id <= 800; ++id) {
    writer.thread(threads.emplace_back(id), id, "idle");
    writer.sample({9000, id, 2, WalkEnd::whole, 6000}, {});
    writer.measured(Event::wall, 6000, "parked", 0);
    writer.sample({9000, id, 1, WalkEnd::whole}, {});
  }
  const size_t before = writer.pending_size();
  writer.lengthened(5, threads);
  BOOST_TEST(writer.pending_size() - before < 110U);
  const std::vector<std::string> samples = samples_of(read_recording(writer.take_chunk())->recording);
  BOOST_TEST(samples.at(1598) == "24000 800 idle 7 0 wall 21000 parked over 21000");
  BOOST_TEST(samples.at(1599) == "9000 800 idle 1 0");
}

BOOST_AUTO_TEST_CASE(a_small_file_that_would_fill_the_memory_is_refused) {
  Writer names{test::run_of(0, 1, 1)};
  const std::string name(1 << 20, 'x');
  for (int i = 0; i < 300; ++i) names.stub_site(i + 1, name);
  const Result<RecordingFile> named = read_recording(names.take_chunk());
  BOOST_CHECK(!named && named.error().message.starts_with("has names that would take far more memory"));

  Writer stacks{test::run_of(0, 1, 1)};
  stacks.thread(1, 1, "main");
  stacks.method(1, "A", "a", "()V", "");
  stacks.java_site(1, Tier::c2, false, std::vector<Writer::Frame>(1000, {1, 0, 0}));
  stacks.sample({0, 1, 1, WalkEnd::whole}, std::vector<uint64_t>(100'000, 1));
  const Result<RecordingFile> stacked = read_recording(stacks.take_chunk());
  BOOST_CHECK(!stacked && stacked.error().message.starts_with("has stacks that would take far more memory"));
}

BOOST_AUTO_TEST_CASE(the_header_names_the_processor) {
  RunInfo run = test::run_of(0, 1, 1);
  run.processor = "aarch64";
  Writer writer(run);
  writer.thread(1, 1, "main");
  writer.sample({0, 1, 1, WalkEnd::whole}, {});
  writer.copied_stack(0, {.known_registers = 1}, {}, "");
  const Result<RecordingFile> file = read_recording(writer.take_chunk());
  BOOST_REQUIRE(file && file->recording.format_version == 3);
  BOOST_TEST(file->recording.run.processor == "aarch64");
  BOOST_TEST(file->recording.copied_stacks.at(0).start.known_registers == 0U);
}

BOOST_AUTO_TEST_CASE(spans_and_coded_degradations_read_back) {
  Writer writer{test::run_of(0, 1, 1)};
  writer.thread(1, 7, "main");
  writer.span({1, "checkout", 1, 5000, 4000, writer.label_set(std::array{Writer::LabelText{"tenant", "acme"}})});
  writer.span({2, "login", 1, 2000, 1});
  writer.degradation({"no-symbol", {"'libz.so'"}, 2});
  writer.degradation({"lock-dropped", {}, 5});
  const Recording file = read_recording(writer.take_chunk())->recording;
  std::string spans;
  for (const Span& span : file.spans) {
    spans += words(file.labels.text(span.name), file.threads.at(span.thread).tid, span.begin_ns, span.end_ns()) +
             labels_of(file, span.labels, Event::cpu) + ";";
  }
  BOOST_TEST(spans == "checkout 7 5000 9000 tenant = acme 0;login 7 2000 2001;");
  BOOST_TEST(describe(file.degradations.at(0)) ==
             "an address in 'libz.so' has no symbol and shows as an offset (2 times)");
  BOOST_CHECK(!file.degradations.at(0).event && file.degradations.at(1).event == Event::lock);
}

BOOST_AUTO_TEST_CASE(each_degradation_has_a_code_of_its_own) {
  for (const DegradationKind& kind : kDegradationKinds) BOOST_TEST(&DegradationCode::named(kind.code)->kind() == &kind);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::recording
