// The walker at every instruction of code as HotSpot generates it.
#include "tests/hotspot/single_step.hpp"

namespace hotseam::test {
namespace {

BOOST_AUTO_TEST_SUITE(every_pc)

using namespace unwind;  // the registers

BOOST_AUTO_TEST_CASE(of_a_compiled_method) {
  single_step([](Scene& jvm, std::vector<Line>& lines) {
    const std::string entry = "c2 A.hot@0:100";
    const std::string body = "c2 A.inlined@2:100<A.hot@21:102";
    const std::string exit = "c2 A.hot@39:103";
    lines = {{"89 84 24 00 c0 fe ff", {}, entry},              // mov [rsp - 0x14000], eax
             {"55", [&] { jvm.push(jvm.fp()); }, entry},       // push rbp
             {"48 83 ec 20", [&] { jvm.sp() -= 32; }, entry},  // sub rsp, 32
             {"48 8b ee", [&] { jvm.fp() = 77; }, body},       // mov rbp, rsi
             {"50", [&] { jvm.push(0); }, body},               // push rax
             {"48 f7 f1", {}, body},                           // div rcx
             {"58", [&] { jvm.pop(); }, body},                 // pop rax
             {"e8 00 10 00 00", {}, body},                     // call
             {"48 83 c4 20", [&] { jvm.sp() += 32; }, exit},   // add rsp, 32
             {"5d", [&] { jvm.fp() = jvm.pop(); }, exit},      // pop rbp
             {"49 3b a7 40 03 00 00", {}, exit},               // cmp rsp, [r15 + 0x340]
             {"0f 87 01 00 00 00", {}, exit},                  // ja to the safepoint
             {"c3", {}, exit}};
    const Address method = jvm.method("A.hot");
    return jvm.nmethod({.method = method,
                        .scopes = {{25, {{method, 21}, {jvm.method("A.inlined"), 2}}}, {44, {{method, 39}}}},
                        .code = code_of(lines),
                        .frame_complete = 12});
  });
}

BOOST_AUTO_TEST_CASE(of_an_interpreted_method) {
  single_step([](Scene& jvm, std::vector<Line>& lines) {
    const Address method = jvm.registers[rbx] = jvm.method("A.cold");
    const Address start = jvm.bytecodes_of(method);
    auto& r = jvm.registers;
    const auto push = [&](Register which) { return [&, which] { jvm.push(r[which]); }; };
    const auto push_zero = [&] { jvm.push(0); };
    const std::string entry = "int A.cold@0:100";
    lines = {{"48 8b 53 08", {}, entry},                  // mov rdx, [rbx + 8]
             {"58", [&] { r[rax] = jvm.pop(); }, entry},  // pop rax: the return address
             {"4c 8d 74 cc f8", {}, entry},               // lea r14, [rsp + 8 * rcx - 8]
             {"7e 09", {}, entry},                        // jle over the loop
             {"68 00 00 00 00", push_zero, entry},        // a local
             {"ff ca", {}, entry},                        // dec edx
             {"7f f7", {}, entry},                        // jg to the next local
             {"50", push(rax), entry},
             {"55", push(rbp), entry},
             {"48 8b ec", [&] { jvm.fp() = jvm.sp(); }, entry},       // mov rbp, rsp
             {"41 55", push(r13), entry},                             // the caller's sp
             {"68 00 00 00 00", push_zero, entry},                    // the sp at a call
             {"4c 8d 6a 38", [&, start] { r[r13] = start; }, entry},  // lea r13, [rdx + 56]
             {"53", push(rbx), entry}};                               // the Method
    for (int slot = -32; slot > jvm.layout.interpreter.bcp_slot; slot -= 8) lines.push_back({"52", push(rdx), entry});
    lines.insert(lines.end(),
                 {{"41 55", push(r13), entry},  // the bytecode pointer
                  {"68 00 00 00 00", push_zero, entry},
                  {"49 83 c5 27", [&] { r[r13] += 39; }, entry},  // add r13, 39
                  {"48 8b 5d f8", [&] { r[rbx] = jvm.memory.word(jvm.fp() - 8); }, "int A.cold@39:103"},
                  {"c9", [&] { jvm.sp() = jvm.fp(), jvm.fp() = jvm.pop(); }, "int A.cold@39:103"},  // leave
                  {"41 5d", [&] { r[r13] = jvm.pop(); }, ""},                                       // pop r13
                  {"48 8b e3", [&] { jvm.sp() = r[rbx]; }, ""},                                     // mov rsp, rbx
                  {"41 ff e5", {}, ""}});                                                           // jmp r13
    jvm.memory.write(jvm.interpreter, code_of(lines));
    return jvm.interpreter;
  });
}

BOOST_AUTO_TEST_CASE(of_an_adapter_that_moves_the_return_address) {
  single_step([](Scene& jvm, std::vector<Line>& lines) {
    auto& r = jvm.registers;
    r[r13] = 5;
    const std::string name = "I2C/C2I adapters";
    lines = {{"58", [&] { r[rax] = jvm.pop(); }, name},                           // pop rax
             {"4c 8b ec", [&] { r[r13] = jvm.sp(); }, name},                      // mov r13, rsp
             {"48 83 ec 20", [&] { jvm.sp() -= 32; }, name},                      // sub rsp, 32
             {"48 89 04 24", [&] { jvm.memory.put(jvm.sp(), r[rax]); }, name},    // mov [rsp], rax
             {"48 89 74 24 08", [&] { jvm.memory.put(jvm.sp() + 8, 0); }, name},  // mov [rsp + 8], rsi
             {"48 8b 4b 38", {}, name},                                           // mov rcx, [rbx + 56]
             {"ff e1", {}, name}};                                                // jmp rcx
    return jvm.stub(name, code_of(lines), 0);
  });
}

BOOST_AUTO_TEST_CASE(of_stubs_with_and_without_a_frame) {
  single_step([](Scene& jvm, std::vector<Line>& lines) {
    lines = {{"8b 46 08", {}, "vtable chunks"},
             {"48 8b 98 d0 01 00 00", {}, "vtable chunks"},
             {"ff 63 40", {}, "vtable chunks"}};
    return jvm.stub("vtable chunks", code_of(lines), 0);
  });
  single_step([](Scene& jvm, std::vector<Line>& lines) {
    lines = {{"55", [&] { jvm.push(jvm.fp()); }, "copy"},
             {"48 8b ec", [&] { jvm.fp() = jvm.sp(); }, "copy"},
             {"53", [&] { jvm.push(0); }, "copy"},
             {"c5 fe 6f 07", {}, "copy"},  // vmovdqu ymm0, [rdi]
             {"75 fa", {}, "copy"},        // jne back
             {"c9", [&] { jvm.sp() = jvm.fp(), jvm.fp() = jvm.pop(); }, "copy"},
             {"c3", {}, "copy"}};
    return jvm.stub("copy", code_of(lines), 0);
  });
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace
}  // namespace hotseam::test
