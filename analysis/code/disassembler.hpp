// Machine code as instructions, by capstone. It reads the code of either processor on both.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace hotseam::code {

struct Instruction {
  enum class Flow : uint8_t { next, call, jump, branch, stop };

  uint64_t address = 0;
  uint32_t size = 0;
  std::string mnemonic;  // empty for bytes that capstone does not know
  std::string operands;
  Flow flow = Flow::next;
  uint64_t target = 0;   // 0 unless the instruction itself says where it goes
  bool is_poll = false;  // it looks like the JIT's test for a safepoint

  uint64_t end() const { return address + size; }
};

// False if it is not installed. Only the first call searches for it.
bool load_disassembler();

// `starts` are addresses, in order, at which an instruction is known to begin. After bytes that it cannot decode, it
// goes on at the next of them, unless it can tell their length. With `has_padding`, any bytes may follow a jump.
Result<std::vector<Instruction>> disassemble(std::string_view processor, std::string_view bytes, uint64_t address,
                                             std::span<const uint64_t> starts = {}, bool has_padding = false);

}  // namespace hotseam::code
