// The instruction decoder against objdump, and running ahead on hand-written code.
#include <boost/test/unit_test.hpp>
#include <cstdio>
#include <iostream>

#include "tests/unwind/fake_process.hpp"
#include "tests/unwind/own_process.hpp"

namespace hotseam::unwind {
namespace {

struct OnPaper : test::FakeProcess {
  RunAhead<test::FakeMemory> run_ahead(const char* code) {
    memory.write(pc = kUncharted, test::hex(code));
    return {memory, interrupt(), {kUncharted, kUncharted + 0x100}, 50};
  }
};

BOOST_FIXTURE_TEST_SUITE(instructions, OnPaper)

BOOST_AUTO_TEST_CASE(instruction_lengths_agree_with_objdump_across_libc) {
  const std::string command =
      HOTSEAM_OBJDUMP " -d --insn-width=16 -j .text '" + test::module_named("libc.so.6").file.path + "'";
  FILE* listing = popen(command.c_str(), "r");
  if (listing == nullptr) throw std::runtime_error("cannot run " + command);
  size_t total = 0;
  size_t unknown = 0;
  size_t wrong = 0;
  for (std::array<char, 512> buffer{}; fgets(buffer.data(), buffer.size(), listing) != nullptr;) {
    const std::string_view line = buffer.data();
    const size_t start = line.find(":\t");
    if (start == std::string_view::npos) continue;
    const std::string bytes = test::hex(line.substr(start + 2, line.find("  ", start) - start - 2));
    InstructionBytes padded{};
    std::memcpy(padded.data(), bytes.data(), std::min(bytes.size(), padded.size()));
    const size_t length = decode_instruction(padded).length;
    ++total;
    unknown += length == 0 ? 1 : 0;
    // objdump shows fwait and the x87 instruction after it as one.
    bool agrees = length == 0 || length == bytes.size() || (padded[0] == 0x9b && length == 1);
    if (line.find("\tcall") != std::string_view::npos && bytes.size() <= kWord) {
      uint64_t tail = 0;
      std::memcpy(reinterpret_cast<char*>(&tail) + kWord - bytes.size(), bytes.data(), bytes.size());
      agrees &= ends_with_call(tail);
    }
    if (!agrees && ++wrong <= 10) BOOST_ERROR("length " << length << " for " << line);
  }
  BOOST_CHECK_EQUAL(pclose(listing), 0);
  std::cout << "libc.so.6: " << total << " instructions, " << wrong << " differ, " << unknown << " unknown\n";
  BOOST_CHECK_GT(total, 100'000U);
  BOOST_CHECK_LT(unknown, total / 1000);
}

BOOST_AUTO_TEST_CASE(running_ahead_finds_the_return) {
  fp() = 0xf00d;
  push(0xca11);
  for (const char* code : {
           "55 48 89 e5 48 83 e4 c0 48 81 ec 00 01 00 00 c9 c3",     // a realigned frame, left by leave
           "55 53 31 ed e8 00 00 00 00 5b 5d c3",                    // rbp saved around a call
           "55 48 89 e5 41 54 48 83 ec 08 48 8d 65 f8 41 5c 5d c3",  // left by lea rsp, [rbp - 8]
           "58 48 83 ec 08 48 89 04 24 c3",                          // the return address goes through rax
           "53 74 03 90 eb fb 5b c3",                                // a loop that only a branch leaves
           "74 02 0f 0b c3",                                         // a branch over a dead end
       }) {
    auto run = run_ahead(code);
    BOOST_CHECK_MESSAGE(run.run_to_exit() == RunStop::at_return, code);
    const Frame caller = run.caller_at_exit().value_or(Frame{});
    BOOST_CHECK_MESSAGE(caller.pc.value() == 0xca11 && caller.sp == sp() + kWord && caller.fp == 0xf00d, code);
  }
}

BOOST_AUTO_TEST_CASE(running_ahead_tells_why_it_stopped) {
  BOOST_CHECK(run_ahead("e9 00 10 00 00").run() == RunStop::at_jump_out);
  BOOST_CHECK(run_ahead("ff 24 c8").run() == RunStop::at_table_jump);
  BOOST_CHECK(run_ahead("eb fe").run() == RunStop::out_of_budget);
  BOOST_CHECK(run_ahead("06").run() == RunStop::out_of_budget);
  registers[rsi] = 0x1000;
  auto known = run_ahead("48 8d 46 08 ff e0");  // lea rax, [rsi + 8]; jmp rax
  BOOST_CHECK(known.run() == RunStop::at_register_jump && known.jump_target() == 0x1008);
  auto clobbered = run_ahead("e8 00 00 00 00 ff e6");  // call; jmp rsi
  BOOST_CHECK(clobbered.run_to_exit() == RunStop::at_register_jump && !clobbered.jump_target());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::unwind
