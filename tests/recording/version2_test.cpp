// Files of format version 2 still open.
#include <boost/test/unit_test.hpp>

#include "recording/reader.hpp"
#include "tests/recording/describe.hpp"
#include "tests/scratch_dir.hpp"

namespace hotseam::recording {
namespace {

// Format version 2, from the writer of commit 2be682b. Never write these again: they stand for users' files.
std::string example() {
  return test::contents_of(HOTSEAM_SOURCE_DIR "/tests/recording/example.hsr");
}

std::string version2() {
  return test::contents_of(HOTSEAM_SOURCE_DIR "/tests/recording/version2.hsr");
}

BOOST_AUTO_TEST_SUITE(version_2)

BOOST_AUTO_TEST_CASE(version_2_with_a_crash_opens) {
  const Result<RecordingFile> file =
      read_recording(test::contents_of(HOTSEAM_SOURCE_DIR "/tests/recording/example-crash.hsr"));
  BOOST_REQUIRE(file && file->recording.crash && file->recording.samples.size() == 2);
  const Crash& crash = *file->recording.crash;
  BOOST_CHECK(crash.sample == 1 && crash.signal == 11 && crash.code == 1 && crash.stack_starts_at_pc);
  BOOST_CHECK(crash.address == 0x10 && crash.pc == 0x7f0000001143);
  BOOST_CHECK(file->recording.samples[0].event == Event::cpu && file->recording.samples[1].event == Event::crash);
}

BOOST_AUTO_TEST_CASE(a_finished_version_2_file_reads) {
  Result<RecordingFile> file = read_recording(example());
  BOOST_REQUIRE(file && file->finish);
  Recording& all = file->recording;
  BOOST_CHECK_EQUAL(words(all.run.start_unix_ns, all.run.pid, all.run.interval_ns(), all.run.duration_ns,
                          all.run.process_cpu_ns, all.run.ended),
                    "1700000000000000000 4242 10000000 45000000 40000000 1");
  BOOST_CHECK_EQUAL(words(all.run.jvm, all.run.command), "Example VM 17 Shop --fast");
  const Module& module = all.modules.at(0);
  BOOST_CHECK_EQUAL(words(std::hex, module.build_id, module.bias, module.start, module.end),
                    " \x01\xfe 7f0000000000 7f0000001000 7f0000009000");
  const CopiedStack copied = all.copied_stacks.at(0);
  const StackSnapshot& start = copied.start;
  BOOST_CHECK_EQUAL(words(copied.sample, copied.outer_sites, copied.modules.at(0), copied.bytes),
                    "1 3 0 sixteen bytes...");
  BOOST_CHECK_EQUAL(words(std::hex, start.known_registers, start.registers[7], start.registers[16],
                          start.pc_is_return_address, start.copied_from, start.java_code_start, start.java_code_end),
                    " 10080 7ffc0000 7f0000002000 1 7ffc0000 40000000 50000000");

  apply_finish(*file->finish, all);
  const std::string compiled = "tier 4 osr 1 shop/Cart price (I)J Cart.java 4 31 shop/Cart total ()J Cart.java 17 12";
  const std::string root = " | call_stub | /opt/example/libshop.so 4660";
  const std::vector<std::string> expected{
      "10000000 4243 main 1 0 | " + compiled + root,
      "30000000 4243 main 2 0 | /opt/example/libshop.so 8191 | tier 0 osr 0 shop/Cart total ()J Cart.java -1 0" + root,
      "29000000 4250 worker 1 1 | " + compiled};
  BOOST_TEST(samples_of(all) == expected, boost::test_tools::per_element());
  std::string rest;
  for (const auto& [address, frames] : all.symbols) {
    for (const SourceFrame& frame : frames)
      rest += words(address.second, frame.function.str(), frame.file.str(), frame.line, "");
  }
  for (const Degradation& degradation : all.degradations)
    rest += words(sentence_of(degradation), degradation.count, "");
  BOOST_CHECK_EQUAL(rest,
                    "4660 start shop.cpp 7 8191 add sum.hpp 3 8191 sum shop.cpp 40 samples were dropped 3 a debug file "
                    "is missing 0 ");
}

BOOST_AUTO_TEST_CASE(a_version_2_file_still_reads) {
  const Result<RecordingFile> file = read_recording(version2());
  BOOST_REQUIRE(file && version2()[8] == 2);
  const std::string inlined = " | tier 4 osr 0 shop/Cart price (I)J Cart.java 4 31 shop/Cart total ()J Cart.java 17 12";
  const std::string entry = " | tier 4 osr 0 shop/Cart total ()J Cart.java 0 10";
  const std::string loop = " | tier 3 osr 0 shop/Cart total ()J Cart.java 20 13";
  const std::string loader = " | tier 0 osr 0 shop/Admin load ()V Admin.java 8 70";
  const std::vector<std::string> expected{
      "5000000 4243 main 1 0" + loop + " deopt 3 90 osr " + loop,
      "10000000 4243 main 1 0" + inlined + " | call_stub deopt 0 93 unstable_if reinterpret" + inlined,
      "20000000 4250 C2 CompilerThread0 2 0 | call_stub compiling" + entry,
      "31000000 4243 main 1 0" + inlined + " | call_stub deopt 1 97 invalidated " + inlined,
      "30000000 4243 main 1 0" + loader + " | call_stub deopt 2 97 class_loading shop/Gift" + entry,
      "40000000 0  1 0 deopt 2 99 unknown " + entry,
      "41000000 4260 worker 3 0 | call_stub wall 150000000 sleeping over 150000000",
      "42000000 4260 worker 1 0 | call_stub alloc 524288 [B",
      "43000000 4260 worker 1 0 | call_stub lock 12000 java/lang/Object vthread 31 request over 12000",
      "44000000 4260 worker 1 0 | call_stub nativemem 64 malloc",
      "45000000 4260 worker 1 0 | call_stub nativemem 96 calloc",
      "46000000 4260 worker 1 0 | call_stub perf 1000 - vthread 32 -"};
  BOOST_TEST(samples_of(file->recording) == expected, boost::test_tools::per_element());
  BOOST_TEST(lives_of(file->recording) == "-------L-fL-");
  BOOST_TEST(pauses_of(file->recording) == "12000000 3500000 33000000 41250 ");
}

// Put together from recording/FORMAT.md, not by our writer.
BOOST_AUTO_TEST_CASE(a_packed_file_reads) {
  const Result<RecordingFile> file =
      read_recording(test::contents_of(HOTSEAM_SOURCE_DIR "/tests/recording/version2-packed.hsr"));
  BOOST_REQUIRE(file && file->finish);
  const std::vector<std::string> expected{
      "1000000 4243 main 1 0 | (Lshop/Cart;)V | ========", "2000000 4243 main 1 0 | libshop.so 16 | ========",
      "3000000 4243 main 1 0 | libshop.so 16 | ========", "4000000 4243 main 1 0 | (Lshop/Cart;)V | ========",
      "5000000 4243 main 1 0 | shop/Cart | ========"};
  BOOST_TEST(samples_of(file->recording) == expected, boost::test_tools::per_element());
  const SourceFrame& frame = file->finish->symbols.at({0, 16}).at(0);
  BOOST_TEST(words(frame.function.str(), frame.file.str(), frame.line) == "Cart::total src/Cart.cpp 7");
}

BOOST_AUTO_TEST_CASE(an_older_file_takes_a_new_finish) {
  const std::string name = "shop::Cart<shop::Cart<int>>::total";
  const Result<RecordingFile> file =
      read_recording(example() + encode_finish({.unwound = {{}}, .symbols = {{{0, 1}, {{name, "a.cpp", 1}}}}}, 2));
  BOOST_REQUIRE(file && file->finish);
  BOOST_TEST(file->finish->symbols.at({0, 1}).at(0).function.str() == name);
}

BOOST_AUTO_TEST_CASE(a_version_2_file_is_of_x86_64) {
  BOOST_TEST(read_recording(version2())->recording.run.processor == "x86_64");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::recording
