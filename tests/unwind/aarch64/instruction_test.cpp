// The instruction decoder against objdump, and running ahead on hand-written code.
#include <boost/test/unit_test.hpp>
#include <cstdio>
#include <iostream>
#include <random>

#include "base/text.hpp"
#include "tests/unwind/fake_process.hpp"
#include "tests/unwind/own_process.hpp"

namespace hotseam::unwind {
namespace {

using Kind = Instruction::Kind;

std::string name_of(uint8_t number) {
  return number == kSp ? "sp" : number == Instruction::kZero ? "xzr" : "x" + std::to_string(number);
}

// Whether the decoded instruction can be what objdump has listed as "MNEMONIC\tOPERANDS".
bool agrees(const Instruction& decoded, Address pc, const std::string& text) {
  const std::string mnemonic = text.substr(0, text.find_first_of("\t\n"));
  const auto is = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, mnemonic) != 0;
  };
  const auto has = [&](const std::string& part) { return text.find(part) != std::string::npos; };
  const auto goes = [&](Kind kind) { return decoded.kind == kind && has(hex(pc + decoded.immediate) + " <"); };
  if (is({"b"})) return goes(Kind::jump);
  if (is({"bl"})) return goes(Kind::call);
  if (is({"cbz", "cbnz", "tbz", "tbnz"}) || mnemonic.starts_with("b.")) return goes(Kind::conditional_jump);
  if (is({"br", "blr"}))
    return decoded.kind == (is({"br"}) ? Kind::register_jump : Kind::register_call) && has(name_of(decoded.base));
  if (is({"ret"})) return decoded.kind == Kind::ret;
  if (is({"udf", "brk"})) return decoded.kind == Kind::dead_end;
  if (decoded.kind == Kind::dead_end) return false;
  if (decoded.kind == Kind::page) return has(hex((pc & ~Address{0xfff}) + decoded.immediate) + " <");
  if (decoded.moves_words) {
    const std::string base = "[" + name_of(decoded.base);
    const std::string address =
        decoded.immediate == 0 ? base + "]" : base + ", #" + std::to_string(decoded.immediate) + "]";
    const std::string step = decoded.step == 0        ? "\n"
                             : decoded.immediate != 0 ? "!"
                                                      : ", #" + std::to_string(decoded.step);
    return has("\t" + name_of(decoded.to) + ", ") && has(address + step) &&
           (decoded.kind == Kind::load) == (text[0] == 'l');
  }
  // What writes sp must be understood, and what writes any other register must say so.
  const std::string first = text.substr(mnemonic.size() + 1, text.find(',') - mnemonic.size() - 1);
  const bool only_reads =
      is({"cmp", "cmn", "tst", "ccmp", "ccmn"}) || mnemonic.starts_with("st") || mnemonic.starts_with("swp");
  if (only_reads || first.size() < 2 || (first != "sp" && first[0] != 'x' && first[0] != 'w') || first.ends_with("zr"))
    return true;
  if (first == "sp") return decoded.to == kSp && decoded.kind != Kind::other;
  // Atomic operations name their result second, and SVE's counts of elements are not followed.
  return decoded.to == std::stoi(first.substr(1)) || has(name_of(decoded.to) + ", [") ||
         has("w" + std::to_string(decoded.to) + ", [") || mnemonic.starts_with("cnt") || mnemonic.starts_with("inc");
}

struct OnPaper : test::FakeProcess {
  RunAhead<test::FakeMemory> run_ahead(const char* code) {
    memory.write(pc = kUncharted, test::hex(code));
    return {memory, interrupt(), {kUncharted, kUncharted + 0x100}, 50};
  }
};

BOOST_FIXTURE_TEST_SUITE(instructions, OnPaper)

BOOST_AUTO_TEST_CASE(instructions_agree_with_objdump_across_libc) {
  const std::string command =
      HOTSEAM_OBJDUMP " -d -j .text '" HOTSEAM_SYSROOT + test::module_named("libc.so.6").file.path + "'";
  FILE* listing = popen(command.c_str(), "r");
  if (listing == nullptr) throw std::runtime_error("cannot run " + command);
  size_t total = 0;
  size_t wrong = 0;
  for (std::array<char, 512> buffer{}; fgets(buffer.data(), buffer.size(), listing) != nullptr;) {
    char* at = buffer.data();
    const Address place = std::strtoull(at, &at, 16);
    if (at[0] != ':' || at[1] != '\t') continue;
    const auto bits = static_cast<uint32_t>(std::strtoul(at + 1, &at, 16));
    const std::string text = at + 2;
    ++total;
    const bool is_call = text.starts_with("bl\t") || text.starts_with("blr");
    if (agrees(decode_instruction(bits), place, text) && ends_with_call(uint64_t{bits} << 32) == is_call) continue;
    if (++wrong <= 10) BOOST_ERROR(buffer.data());
  }
  BOOST_CHECK_EQUAL(pclose(listing), 0);
  std::cout << "libc.so.6: " << total << " instructions, " << wrong << " differ\n";
  BOOST_CHECK_GT(total, 100'000U);
}

BOOST_AUTO_TEST_CASE(running_ahead_finds_the_return) {
  fp() = 0xf00d;
  registers[kLr] = 0xca10;
  for (const char* code : {
           // stp x29, x30, [sp, #-16]!; mov x29, sp; sub x9, sp, #256; and sp, x9, #-64; bl; mov sp, x29; ldp; ret
           "fd 7b bf a9 fd 03 00 91 e9 03 04 d1 3f e5 7a 92 00 04 00 94 bf 03 00 91 fd 7b c1 a8 c0 03 5f d6",
           // mov x19, x30; bl; ret x19
           "f3 03 1e aa 00 04 00 94 60 02 5f d6",
           // mov x8, #-32; sub sp, sp, #32; st1 {v0.1d-v3.1d}, [sp], x8; ld1 ..., [sp], #32, twice; ret
           "e8 03 80 92 ff 83 00 d1 e0 2f 88 0c e0 2f df 0c e0 2f df 0c c0 03 5f d6",
           // str x30, [sp, #-16]!; cbz x0, out; nop; b back; out: ldr x30, [sp], #16; ret
           "fe 0f 1f f8 60 00 00 b4 1f 20 03 d5 fe ff ff 17 fe 07 41 f8 c0 03 5f d6",
           // cbz x0, out; brk; out: ret
           "40 00 00 b4 00 00 20 d4 c0 03 5f d6",
           // As the JVM's copy loops end: adr x3, table; add x3, x3, x2, lsl #5; br x3; nop; ret
           "a3 08 00 10 63 14 02 8b 60 00 1f d6 1f 20 03 d5 c0 03 5f d6",
       }) {
    auto run = run_ahead(code);
    BOOST_CHECK_MESSAGE(run.run_to_exit() == RunStop::at_return, code);
    const Frame caller = run.caller_at_exit().value_or(Frame{});
    BOOST_CHECK_MESSAGE(caller.pc.value() == 0xca10 && caller.sp == sp() && caller.fp == 0xf00d, code);
  }
}

BOOST_AUTO_TEST_CASE(running_ahead_tells_why_it_stopped) {
  BOOST_CHECK(run_ahead("00 04 00 14").run() == RunStop::at_jump_out);
  BOOST_CHECK(run_ahead("08 08 00 90 08 41 00 91 00 01 1f d6").run() == RunStop::at_jump_out);  // adrp; add; br
  BOOST_CHECK(run_ahead("00 00 00 14").run() == RunStop::out_of_budget);
  BOOST_CHECK(run_ahead("00 00 00 00").run() == RunStop::out_of_budget);
  registers[1] = 0x1000;
  auto known = run_ahead("20 20 00 91 00 00 1f d6");  // add x0, x1, #8; br x0
  BOOST_CHECK(known.run() == RunStop::at_register_jump && known.jump_target() == 0x1008);
  auto clobbered = run_ahead("00 04 00 94 20 00 1f d6");  // bl; br x1
  BOOST_CHECK(clobbered.run_to_exit() == RunStop::at_register_jump && !clobbered.jump_target());
  BOOST_CHECK(!clobbered.caller_at_exit());
}

BOOST_AUTO_TEST_CASE(a_linkage_table_entry_is_left_with_the_callers_stack) {
  const std::string load = "b0 01 00 90 11 0e 44 f9 10 62 20 91 ";  // adrp x16; ldr x17, [x16, #2072]; add x16
  const std::string jump = "20 02 1f d6";                           // br x17
  const std::string push = "f0 7b bf a9 ";                          // stp x16, x30, [sp, #-16]!
  const std::string nops = "1f 20 03 d5 1f 20 03 d5 1f 20 03 d5 ";
  const auto caller_sp = [&](const std::string& code) {
    auto run = run_ahead(code.c_str());
    return run.has_left_plt_entry(run.run_to_exit(), pc) ? run.caller_at_exit().value().sp : 0;
  };
  BOOST_TEST(caller_sp(load + jump) == sp());
  BOOST_TEST(caller_sp(load + "9f 21 03 d5 " + jump) == sp());         // autia1716
  BOOST_TEST(caller_sp("04 00 00 14 " + nops + load + jump) == sp());  // a tail call: b .+16
  BOOST_TEST(caller_sp(push + load + jump) == sp());
  BOOST_TEST(caller_sp(nops + jump) == 0U);
}

BOOST_AUTO_TEST_CASE(a_field_is_known_until_it_may_have_changed) {
  registers[28] = sp() - 64;
  memory.put<Address>(registers[28] + 56, 0xca10);
  const auto target_after = [&](const std::string& code) {
    auto run = run_ahead((code + "80 1f 40 f9 00 00 1f d6").c_str());  // ldr x0, [x28, #56]; br x0
    run.follow_fields_of(28);
    run.run_to_exit();
    return run.jump_target().value_or(0);
  };
  BOOST_TEST(target_after("88 1b 00 f9 ") == 0xca10U);  // str x8, [x28, #48]
  BOOST_TEST(target_after("88 1f 00 f9 ") == 0U);       // str x8, [x28, #56]
  BOOST_TEST(target_after("00 04 00 94 ") == 0U);       // bl
}

BOOST_AUTO_TEST_CASE(any_bits_decode_to_registers_that_exist) {
  std::mt19937 random(7);
  for (int i = 0; i < 200'000; ++i) {
    const Instruction decoded = decode_instruction(random());
    const bool is_sound = std::max(decoded.to, decoded.second) <= Instruction::kNone && decoded.shift < 64 &&
                          std::max(decoded.base, decoded.operand) <= Instruction::kZero;
    if (!is_sound) BOOST_FAIL("round " << i);
  }
  BOOST_CHECK(decode_instruction(0xd65f'0bff).base == kLr);  // retaa
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::unwind
