#pragma once

#include <functional>

#include "tests/hotspot/scene.hpp"

namespace hotseam::test {

// An instruction, what it does, and the frames that a walk should find inside its caller just before that.
struct Line {
  const char* bytes;
  std::function<void()> effect;
  std::string frames;
};

inline std::string code_of(const std::vector<Line>& lines) {
  std::string code;
  for (const Line& line : lines) code += hex(line.bytes);
  return code;
}

inline uint8_t caller_sp_register(const Scene& jvm) {
  return jvm.layout.interpreter.caller_sp_register != 0 ? jvm.layout.interpreter.caller_sp_register : processor::kBcp;
}

// Calls the code from each kind of Java caller, and walks at each of its instructions.
inline void single_step(const std::function<Address(Scene&, std::vector<Line>&)>& assemble) {
  constexpr ptrdiff_t kTurns = 12;
  ptrdiff_t scenes = 0;
  for (const Dialect dialect : kDialects) {
    for (const std::string caller : {"", "int A.caller@11:101", "c2 A.caller@11:101"}) {
      Scene jvm(dialect);
      if (caller.starts_with("int")) jvm.call_interpreted(jvm.method("A.caller"), 11);
      if (caller.starts_with("c2")) jvm.call_compiled("A.caller", 11);
      jvm.registers[caller_sp_register(jvm)] = jvm.sp();
      jvm.call(0);
      std::vector<Line> lines;
      jvm.pc = assemble(jvm, lines);
      const ptrdiff_t turn = 2 * scenes++;
      for (const Line& line : lines) {
        // Failing each read is slow, so the six scenes share out half of the lines.
        jvm.reading.reset();
        if ((&line - lines.data()) % kTurns == turn) jvm.reading = Reading::guessed;
        BOOST_TEST_CONTEXT("at " << line.bytes << ", line " << &line - lines.data()) {
          jvm.expect(line.frames + (line.frames.empty() || caller.empty() ? "" : " | ") + caller);
        }
        jvm.pc += hex(line.bytes).size();
        if (line.effect) line.effect();
      }
    }
  }
}

}  // namespace hotseam::test
