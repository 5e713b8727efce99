// Machine code and the JIT's notes in the file.
#include <boost/test/unit_test.hpp>
#include <random>

#include "recording/code_codec.hpp"
#include "recording/reader.hpp"
#include "recording/writer.hpp"

namespace hotseam::recording {
namespace {

MachineCode random_code(std::mt19937_64& random) {
  const auto below = [&](uint64_t limit) { return static_cast<uint32_t>(random() % limit); };
  MachineCode code{static_cast<MachineCode::Kind>(below(3)),
                   random(),
                   random() >> 8,
                   static_cast<Tier>(below(6)),
                   below(2) != 0,
                   std::string(1 + below(40), static_cast<char>(random()))};
  for (uint32_t left = 1 + below(3); left > 0; --left) code.functions.push_back({"a/B", std::to_string(left), "()V"});
  for (uint32_t i = 0, count = below(5); i < count; ++i) {
    code.scopes.push_back({below(i + 1), below(code.functions.size()), static_cast<int32_t>(below(9)) - 1, below(99)});
  }
  for (uint32_t offset = below(9); offset < code.bytes.size(); offset += 1 + below(9)) {
    code.stretches.push_back({offset, below(code.scopes.size() + 1)});
    code.targets.push_back({offset, random() * below(2), std::to_string(offset), below(2) != 0});
  }
  return code;
}

std::string encoded(const MachineCode& code) {
  IntWriter out;
  put_code(out, code, [&](std::string_view text) { out.put_bytes(text); });
  return out.take();
}

std::optional<MachineCode> decoded(std::string_view bytes) {
  IntReader in(bytes);
  MachineCode code = get_code(in, [&] { return std::string(in.get_bytes()); });
  return in.ok() ? std::optional(std::move(code)) : std::nullopt;
}

bool has_valid_indexes(const MachineCode& code) {
  bool is_valid = !code.functions.empty();
  for (size_t i = 0; i < code.scopes.size(); ++i) {
    is_valid &= code.scopes[i].caller <= i && code.scopes[i].function < code.functions.size();
  }
  for (const auto& [end, scope] : code.stretches) is_valid &= end <= code.bytes.size() && scope <= code.scopes.size();
  return is_valid;
}

BOOST_AUTO_TEST_SUITE(machine_code)

BOOST_AUTO_TEST_CASE(code_reads_back_and_damaged_code_fails_or_has_valid_indexes) {
  std::mt19937_64 random(16);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    const MachineCode code = random_code(random);
    std::string bytes = encoded(code);
    const std::optional<MachineCode> back = decoded(bytes);
    BOOST_REQUIRE(back && encoded(*back) == bytes && back->scopes == code.scopes && back->functions == code.functions);
    bytes[random() % bytes.size()] = static_cast<char>(random());
    const std::optional<MachineCode> damaged = decoded(bytes);
    BOOST_REQUIRE(!damaged || has_valid_indexes(*damaged));
    refused += damaged ? 0 : 1;
  }
  BOOST_TEST(refused > 100);
}

BOOST_AUTO_TEST_CASE(a_later_file_of_a_loop_has_the_notes_and_the_address_of_a_site) {
  const JitNote note{JitReason::megamorphic, 0, 0, "a/Shape", "area"};
  const Writer::Frame frame{1, 4, 31};
  const uint64_t site = 1;
  Writer writer({.events = {{1000}}});
  writer.keep_definitions();
  writer.method(1, "a/Shop", "total", "()J", "Shop.java");
  writer.java_site(site, Tier::c2, false, {&frame, 1});
  writer.jit_note(site, note);
  writer.site_address(site, 77, 0x1000);
  writer.take_chunk();
  writer.next_file(5, 5);
  writer.thread(1, 9, "main");
  writer.sample({6, 1, 1, WalkEnd::whole}, {&site, 1});
  const Result<RecordingFile> file = read_recording(writer.take_chunk());
  BOOST_REQUIRE(file);
  const Site& read = file->recording.sites.at(0);
  BOOST_CHECK(std::ranges::equal(read.notes, std::vector{note}) && read.code == 77 && read.address == 0x1000);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::recording
