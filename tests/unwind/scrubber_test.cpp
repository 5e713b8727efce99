#include "unwind/stack_scrubber.hpp"

#include <boost/test/unit_test.hpp>
#include <random>

#include "tests/unwind/fake_process.hpp"

namespace hotseam::unwind {
namespace {

BOOST_AUTO_TEST_CASE(scrubbing_keeps_code_and_stack_addresses_and_nothing_else) {
  constexpr Address kStack = 0x7ffd'1234'0000;
  constexpr AddressRange kLibrary{0x7f00'0000'0000, 0x7f00'0010'0000};
  constexpr AddressRange kProgram{0x40'0000, 0x40'1000};
  test::FakeMemory memory;
  memory.map(kProgram.start, 0x1000);
  const std::string call = test::hex(test::processor::kCall);
  memory.write(kProgram.start + 0x108 - call.size(), call);
  const std::array code{kLibrary, kProgram};
  const StackScrubber scrubber(memory, code, kStack);

  std::mt19937_64 random(1);
  std::vector<uint64_t> words;
  std::vector<uint64_t> expected;
  for (int i = 0; i < 5000; ++i) {
    // Data of every length, and a number that lies in the program but follows no call.
    const std::array<uint64_t, 2> data{random() >> random() % 64, kProgram.start + 0x200 + random() % 0x800};
    const std::array<uint64_t, 3> needed{kStack + random() % 32768, kLibrary.start + random() % 0x10'0000,
                                         kProgram.start + 0x108};
    const bool is_needed = random() % 2 == 0;
    words.push_back(is_needed ? needed[random() % needed.size()] : data[random() % data.size()]);
    expected.push_back(is_needed ? words.back() : 0);
  }
  scrubber.scrub(words);
  BOOST_CHECK(words == expected);

  StackSnapshot start;
  start.registers.fill(42);
  start.registers[kDwarfFp] = kStack + 64;
  scrubber.scrub(start, 1U << 9);
  BOOST_CHECK_EQUAL(std::count(start.registers.begin(), start.registers.end(), 0), start.registers.size() - 4);
  BOOST_CHECK(start.registers[9] == 42 && start.registers[kDwarfFp] == kStack + 64);
}

}  // namespace
}  // namespace hotseam::unwind
