// The walker at every instruction of code as HotSpot generates it.
#include "tests/hotspot/single_step.hpp"

namespace hotseam::test {
namespace {

constexpr uint8_t kLr = unwind::kLr;

void save_record(Scene& jvm, Address at) {
  jvm.memory.put<std::array<Address, 2>>(at, {jvm.fp(), jvm.registers[kLr]});
}

void restore_record(Scene& jvm, Address at) {
  jvm.fp() = jvm.memory.word(at);
  jvm.registers[kLr] = jvm.memory.word(at + kWord);
}

BOOST_AUTO_TEST_SUITE(every_pc)

BOOST_AUTO_TEST_CASE(of_a_compiled_method) {
  single_step([](Scene& jvm, std::vector<Line>& lines) {
    const std::string entry = "c2 A.hot@0:100";
    const std::string body = "c2 A.inlined@2:100<A.hot@21:102";
    const std::string exit = "c2 A.hot@39:103";
    lines = {
        {"e9 53 40 d1", {}, entry},                                          // sub x9, sp, #0x14000
        {"3f 01 00 f9", {}, entry},                                          // str xzr, [x9]
        {"ff c3 00 d1", [&] { jvm.sp() -= 48; }, entry},                     // sub sp, sp, #48
        {"fd 7b 02 a9", [&] { save_record(jvm, jvm.sp() + 32); }, entry},    // stp x29, x30, [sp, #32]
        {"fd 03 01 aa", [&] { jvm.fp() = 77; }, body},                       // mov x29, x1
        {"e8 33 bf a9", [&] { jvm.sp() -= 16; }, body},                      // stp x8, x12, [sp, #-16]!
        {"00 01 3f d6", [&] { jvm.registers[kLr] = jvm.pc; }, body},         // blr x8
        {"e8 33 c1 a8", [&] { jvm.sp() += 16; }, body},                      // ldp x8, x12, [sp], #16
        {"fd 7b 42 a9", [&] { restore_record(jvm, jvm.sp() + 32); }, exit},  // ldp x29, x30, [sp, #32]
        {"ff c3 00 91", [&] { jvm.sp() += 48; }, exit},                      // add sp, sp, #48
        {"88 a3 41 f9", {}, exit},                                           // ldr x8, [x28, #832]
        {"ff 63 28 eb", {}, exit},                                           // cmp sp, x8
        {"48 00 00 54", {}, exit},                                           // b.hi .+8
        {"c0 03 5f d6", {}, exit},                                           // ret
    };
    const Address method = jvm.method("A.hot");
    return jvm.nmethod({.method = method,
                        .scopes = {{32, {{method, 21}, {jvm.method("A.inlined"), 2}}}, {60, {{method, 39}}}},
                        .code = code_of(lines),
                        .frame_complete = 16});
  });
}

BOOST_AUTO_TEST_CASE(of_an_interpreted_method) {
  single_step([](Scene& jvm, std::vector<Line>& lines) {
    auto& r = jvm.registers;
    const Address method = r[12] = jvm.method("A.cold");
    r[20] = r[13] = r[19] = jvm.sp();
    r[22] = jvm.bytecodes_of(method);
    const std::string entry = "int A.cold@0:100";
    const std::string body = "int A.cold@39:103";
    // The frame is laid out as in JDK 25, with the bytecode pointer also where JDK 8 has it.
    lines = {
        {"88 82 00 d1", [&] { r[8] = r[20] - 32; }, entry},                            // sub x8, x20, #32
        {"1f ed 7c 92", [&] { jvm.sp() = r[8] & -16; }, entry},                        // and sp, x8, #-16
        {"e8 5b ba a9", [&] { jvm.memory.put((jvm.sp() -= 96) + 8, r[22]); }, entry},  // stp x8, x22, [sp, #-96]!
        {"f6 0f 00 f9", [&] { jvm.memory.put(jvm.sp() + 24, r[22]); }, entry},         // str x22, [sp, #24]
        {"ff 33 03 a9", [&] { jvm.memory.put(jvm.sp() + 56, r[12]); }, entry},         // stp xzr, x12, [sp, #48]
        {"fd 7b 05 a9", [&] { save_record(jvm, jvm.sp() + 80); }, entry},              // stp x29, x30, [sp, #80]
        {"fd 43 01 91", [&] { jvm.fp() = jvm.sp() + 80; }, entry},                     // add x29, sp, #80
        {"9a 05 40 f9", {}, entry},                                                    // ldr x26, [x12, #8]
        {"ff 4f 04 a9",
         [&] {
           jvm.memory.put<std::array<Address, 2>>(jvm.sp() + 64, {0, r[19]});
         },
         entry},                                                                     // stp xzr, x19, [sp, #64]
        {"ff 83 00 d1", [&] { jvm.sp() -= 32; }, entry},                             // sub sp, sp, #32
        {"d6 9e 00 91", [&] { r[22] += 39; }, entry},                                // add x22, x22, #39
        {"fd 7b bf a9", [&] { save_record(jvm, jvm.sp() -= 16); }, body},            // stp x29, x30, [sp, #-16]!
        {"fd 03 00 91", [&] { jvm.fp() = jvm.sp(); }, body},                         // mov x29, sp
        {"bf 03 00 91", {}, body},                                                   // mov sp, x29
        {"fd 7b c1 a8", [&] { restore_record(jvm, (jvm.sp() += 16) - 16); }, body},  // ldp x29, x30, [sp], #16
        {"b4 83 5f f8", [&] { r[20] = jvm.memory.word(jvm.fp() - 8); }, body},       // ldur x20, [x29, #-8]
        {"bf 03 00 91", [&] { jvm.sp() = jvm.fp(); }, body},                         // mov sp, x29
        {"fd 7b c1 a8", [&] { restore_record(jvm, (jvm.sp() += 16) - 16); }, ""},    // ldp x29, x30, [sp], #16
        {"9f 02 00 91", [&] { jvm.sp() = r[20]; }, ""},                              // mov sp, x20
        {"c0 03 5f d6", {}, ""},                                                     // ret
    };
    jvm.memory.write(jvm.interpreter, code_of(lines));
    return jvm.interpreter;
  });
}

BOOST_AUTO_TEST_CASE(of_an_adapter_that_lowers_sp) {
  single_step([](Scene& jvm, std::vector<Line>& lines) {
    auto& r = jvm.registers;
    r[13] = r[19] = 5;
    const std::string name = "I2C/C2I adapters";
    lines = {
        {"ed 03 00 91", [&] { r[13] = jvm.sp(); }, name},  // mov x13, sp
        {"f3 03 00 91", [&] { r[19] = jvm.sp(); }, name},  // mov x19, sp
        {"ff 83 00 d1", [&] { jvm.sp() -= 32; }, name},    // sub sp, sp, #32
        {"e1 03 00 f9", {}, name},                         // str x1, [sp]
        {"88 1d 40 f9", {}, name},                         // ldr x8, [x12, #56]
        {"00 01 1f d6", {}, name},                         // br x8
    };
    return jvm.stub(name, code_of(lines), 0);
  });
}

BOOST_AUTO_TEST_CASE(of_stubs_with_and_without_a_frame) {
  single_step([](Scene& jvm, std::vector<Line>& lines) {
    const std::string name = "vtable chunks";
    lines = {
        {"30 08 40 b9", {}, name},  // ldr w16, [x1, #8]
        {"0c ea 40 f9", {}, name},  // ldr x12, [x16, #464]
        {"88 21 40 f9", {}, name},  // ldr x8, [x12, #64]
        {"00 01 1f d6", {}, name},  // br x8
    };
    return jvm.stub(name, code_of(lines), 0);
  });
  single_step([](Scene& jvm, std::vector<Line>& lines) {
    lines = {
        {"fd 7b bf a9", [&] { save_record(jvm, jvm.sp() -= 16); }, "copy"},            // stp x29, x30, [sp, #-16]!
        {"fd 03 00 91", [&] { jvm.fp() = jvm.sp(); }, "copy"},                         // mov x29, sp
        {"e0 07 bf a9", [&] { jvm.sp() -= 16; }, "copy"},                              // stp x0, x1, [sp, #-16]!
        {"00 04 00 94", [&] { jvm.registers[kLr] = jvm.pc; }, "copy"},                 // bl .+4096
        {"e1 ff ff 54", {}, "copy"},                                                   // b.ne .-4
        {"bf 03 00 91", [&] { jvm.sp() = jvm.fp(); }, "copy"},                         // mov sp, x29
        {"fd 7b c1 a8", [&] { restore_record(jvm, (jvm.sp() += 16) - 16); }, "copy"},  // ldp x29, x30, [sp], #16
        {"c0 03 5f d6", {}, "copy"},                                                   // ret
    };
    return jvm.stub("copy", code_of(lines), 0);
  });
}

// As the stubs for hash codes end, from JDK 24.
BOOST_AUTO_TEST_CASE(of_a_stub_that_jumps_into_a_table_of_its_own) {
  single_step([](Scene& jvm, std::vector<Line>& lines) {
    const std::string name = "hash";
    lines = {
        {"fd 7b bf a9", [&] { save_record(jvm, jvm.sp() -= 16); }, name},            // stp x29, x30, [sp, #-16]!
        {"fd 03 00 91", [&] { jvm.fp() = jvm.sp(); }, name},                         // mov x29, sp
        {"a8 00 00 10", {}, name},                                                   // adr x8, .+20
        {"08 4d 29 cb", {}, name},                                                   // sub x8, x8, w9, uxtw #3
        {"e9 13 00 32", {}, name},                                                   // mov w9, #31
        {"00 01 1f d6", {}, name},                                                   // br x8
        {"28 14 40 38", {}, name},                                                   // ldrb w8, [x1], #1
        {"bf 03 00 91", {}, name},                                                   // mov sp, x29
        {"fd 7b c1 a8", [&] { restore_record(jvm, (jvm.sp() += 16) - 16); }, name},  // ldp x29, x30, [sp], #16
        {"c0 03 5f d6", {}, name},                                                   // ret
    };
    return jvm.stub(name, code_of(lines), 0);
  });
}

// As the stubs for sine and cosine reduce a large angle.
BOOST_AUTO_TEST_CASE(of_a_stub_that_loops_where_an_interpreted_frame_was) {
  single_step([](Scene& jvm, std::vector<Line>& lines) {
    const std::string name = "cosine";
    const Address earlier = jvm.method("A.earlier");
    const auto push = [&jvm, earlier] {
      jvm.memory.put<std::array<Address, 4>>((jvm.sp() -= 16) - 16, {0, earlier, 0, 0});
    };
    lines = {
        {"fd 7b bf a9", [&] { save_record(jvm, jvm.sp() -= 16); }, name},  // stp x29, x30, [sp, #-16]!
        {"fd 03 00 91", [&] { jvm.fp() = jvm.sp(); }, name},               // mov x29, sp
        {"f3 7f bf a9", push, name},                                       // stp x19, xzr, [sp, #-16]!
        {"ff 43 00 d1", [&] { jvm.sp() -= 16; }, name},                    // sub sp, sp, #16
        {"00 00 00 14", {}, name},                                         // b .
    };
    return jvm.stub(name, code_of(lines), 0);
  });
}

// The JVM's signal handler sends a thread there from a poll in a loop, and leaves the poll's pc in the thread.
BOOST_AUTO_TEST_CASE(of_the_stub_for_a_safepoint) {
  single_step([](Scene& jvm, std::vector<Line>& lines) {
    auto& r = jvm.registers;
    r[28] = jvm.allocate(64);
    jvm.memory.put(r[28] + 56, std::exchange(r[kLr], 0));
    const std::string name = "SafepointBlob";
    lines = {
        {"fd 7b bf a9", [&] { save_record(jvm, jvm.sp() -= 16); }, name},             // stp x29, x30, [sp, #-16]!
        {"fd 03 00 91", [&] { jvm.fp() = jvm.sp(); }, name},                          // mov x29, sp
        {"88 1b 00 f9", {}, name},                                                    // str x8, [x28, #48]
        {"94 1f 40 f9", [&] { r[20] = jvm.memory.word(r[28] + 56); }, name},          // ldr x20, [x28, #56]
        {"b4 07 00 f9", [&] { jvm.memory.put(jvm.fp() + kWord, r[20]); }, name},      // str x20, [x29, #8]
        {"00 01 3f d6", [&] { jvm.memory.put(r[28] + 56, r[kLr] = jvm.pc); }, name},  // blr x8
        {"fd 7b c1 a8", [&] { restore_record(jvm, (jvm.sp() += 16) - 16); }, name},   // ldp x29, x30, [sp], #16
        {"c0 03 5f d6", {}, name},                                                    // ret
    };
    return jvm.stub(name, code_of(lines), 2);
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::test
