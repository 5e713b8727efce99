// The figures follow from the table in jit_recording.hpp.
#include <boost/test/unit_test.hpp>
#include <random>

#include "output/text/listing.hpp"
#include "output/text/report.hpp"
#include "output/words/json.hpp"
#include "recording/encode.hpp"
#include "recording/merge.hpp"
#include "recording/reader.hpp"
#include "tests/output/has.hpp"
#include "tests/output/jit_recording.hpp"
#include "tests/output/render.hpp"

namespace hotseam::output {
namespace {

using test::has;

std::string listing_of(const recording::Recording& recording, const code::Wanted& wanted) {
  const Profile profile = build_profile(recording);
  return write_listings(*code::list_code(profile, wanted), 5, nullptr);
}

std::string loop_depths(std::string_view processor, std::string_view bytes) {
  std::string depths;
  for (const code::LoopPlace& place : code::find_loops(*code::disassemble(processor, bytes, 0x1000))) {
    depths += std::to_string(place.depth);
  }
  return depths;
}

BOOST_AUTO_TEST_SUITE(jit_choices)

BOOST_AUTO_TEST_CASE(calls_and_methods_are_ranked_with_their_reasons) {
  const Report report = build_report(build_profile(test::jit_recording()));
  const Json jit = Json::parse(write_report_json(report))["jit"];
  BOOST_REQUIRE(jit["calls"].size() == 2U && jit["methods"].size() == 1U);
  BOOST_TEST(
      has(jit["calls"][0].dump(),
          R"j({"at":"shop/Store.total (Store.java:21)","callee":"shop/Shape.area","samples":60,"overhead_samples":45,)j"
          R"j("receivers":{"shop/Square":0.75,"shop/Store$$Lambda(zero)":0.25},"receivers_from":"dispatch",)j"));
  BOOST_TEST(has(jit["calls"][1].dump(), R"("reason":"too-big","size":400,"limit":325,"flag":"FreqInlineSize")"));
  const std::string text = write_report_text(report, 10);
  BOOST_TEST(has(text, "Calling Shape.area from Store.total (Store.java:21) takes 22.5% of the CPU time"));
  BOOST_TEST(has(text, "Store.huge stays interpreted, for 30.0% of the CPU time: too huge"));
  BOOST_TEST(has(text, "30.0%      1.0%  Store.price from Store.total (Store.java:22)\n"));
}

BOOST_AUTO_TEST_CASE(a_few_samples_in_the_stub_give_no_shares_of_receivers) {
  recording::Recording recording = test::jit_recording();
  for (const size_t sample : {1, 2}) recording.samples.set(sample, &recording::Sample::count, 1);
  BOOST_TEST(has(write_report_text(build_report(build_profile(recording)), 10), "time in methods of Square 100.0%"));
}

BOOST_AUTO_TEST_CASE(an_older_recording_says_that_it_does_not_know) {
  BOOST_TEST(has(write_report_text(build_report(build_profile(test::shop_recording())), 10),
                 "hot code\n  Not known: they were not recorded."));
}

BOOST_AUTO_TEST_CASE(a_filtered_page_has_no_calls_and_no_code) {
  BOOST_TEST(has(test::render(test::jit_recording(), {}, Format::html), "price"));
  BOOST_TEST(!has(test::render(test::jit_recording(), {.exclude = {"*.price"}}, Format::html), "Store.price"));
}

BOOST_AUTO_TEST_CASE(a_listing_has_samples_scopes_targets_polls_and_traps) {
  const std::string text = listing_of(test::jit_recording(), {"Store.total", 5, true});
  BOOST_TEST(has(text, "shop/Store.total, C2, compile id 42: 10.0% of the samples"));
  BOOST_TEST(
      has(text, "30.0%  |   0x1002  call 0x2007                          ; loop entry; Shape.area; itable stub;"));
  BOOST_TEST(has(text, "; shop/Store.price; not inlined: too big: 400 bytes"));
  BOOST_TEST(has(text, "10.0%          |   0x100c  test dword ptr [r10], eax            ; safepoint poll\n"));
  BOOST_TEST(has(text, "| ; Tree.next (Tree.java:1), inlined at Store.total (Store.java:22)\n"));
  BOOST_TEST(has(text, "    0x1016  call 0x401b                          ; uncommon trap: intrinsic\n"));
  BOOST_TEST(!has(text, "nothing"));
  // The hottest region is the loop.
  const std::string region = listing_of(test::jit_recording(), {"", 5});
  BOOST_TEST((has(region, "0x1013") && !has(region, "0x1000") && !has(region, "0x1015")));
  BOOST_TEST(!has(listing_of(test::jit_recording(), {"Tree.next", 5}), "Region"));
}

BOOST_AUTO_TEST_CASE(an_inlined_method_that_only_calls_is_listed) {
  recording::Recording recording = test::jit_recording();
  recording.code[0].stretches = {{7, 3}, {0x1d, 2}};
  BOOST_TEST(has(listing_of(recording, {"Tree.next", 5}), "30.0%  |   0x1002  call"));
}

BOOST_AUTO_TEST_CASE(code_and_notes_outlast_merging_and_writing_again) {
  recording::Recording first = test::jit_recording();
  recording::Recording second = test::jit_recording();
  first.run.start_unix_ns = 1;
  second.run.start_unix_ns = 2;
  Result<recording::RecordingFile> file =
      recording::read_recording(*encode_recording(*recording::merge({first, second})));
  BOOST_REQUIRE(file && file->finish);
  apply_finish(*file->finish, file->recording);
  BOOST_TEST(file->recording.code.size() == 1U);
  const std::string text = listing_of(file->recording, {"", 5});
  BOOST_TEST((has(text, "Region with 40 samples (10.0%)") && has(text, "not inlined: too big")), text);
}

BOOST_AUTO_TEST_CASE(a_jump_back_from_a_rare_path_is_no_loop) {
  // je rare; back: nop; ret; rare: jmp back
  BOOST_TEST(loop_depths("x86_64", "\x74\x02\x90\xc3\xeb\xfc") == "0000");
  // outer: nop; inner: nop; jne inner; jne outer; ret
  BOOST_TEST(loop_depths("x86_64", "\x90\x90\x75\xfd\x75\xfa\xc3") == "12210");
  // nop; head: ldr wzr, [x8]; cbnz w0, head; ret
  const std::string arm("\x1f\x20\x03\xd5\x1f\x01\x40\xb9\xe0\xff\xff\x35\xc0\x03\x5f\xd6");
  BOOST_TEST(loop_depths("aarch64", arm) == "0110");
  BOOST_TEST(code::disassemble("aarch64", arm, 0)->at(1).is_poll);
}

BOOST_AUTO_TEST_CASE(an_instruction_that_capstone_lacks_keeps_its_length) {
  // As the GNU assembler gives vpdpbusd zmm0, zmm1, [rax + 0x40]; kaddq k1, k2, k3; ret.
  const auto all = code::disassemble("x86_64", "\x62\xf2\x75\x48\x50\x40\x01\xc4\xe1\xec\x4a\xcb\xc3", 0);
  BOOST_REQUIRE(all && all->size() == 3U);
  BOOST_CHECK(all->at(1).address == 7 && all->at(2).address == 12 && all->at(2).mnemonic == "ret");
}

BOOST_AUTO_TEST_CASE(branch_protection_is_shown_by_name) {
  // As the GNU assembler gives bti c; paciasp; autiasp.
  const auto all = code::disassemble("aarch64", "\x5f\x24\x03\xd5\x3f\x23\x03\xd5\xbf\x23\x03\xd5", 0);
  std::string text;
  for (const code::Instruction& each : *all) text += each.mnemonic + "|" + each.operands + ";";
  BOOST_TEST(text == "bti|c;paciasp|;autiasp|;");
}

BOOST_AUTO_TEST_CASE(any_bytes_are_listed_once_each) {
  std::mt19937 random(16);
  for (int round = 0; round < 400; ++round) {
    std::string bytes(1 + random() % 60, 0);
    for (char& byte : bytes) byte = static_cast<char>(random());
    const std::array<uint64_t, 2> starts{random() % 30, 30 + random() % 40};
    const auto all = code::disassemble(round % 2 == 0 ? "x86_64" : "aarch64", bytes, 0, starts, round % 4 < 2);
    uint64_t end = 0;
    for (const code::Instruction& each : *all)
      BOOST_REQUIRE(each.size > 0 && std::exchange(end, each.end()) == each.address);
    BOOST_REQUIRE(end == bytes.size() && code::find_loops(*all).size() == all->size());
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::output
