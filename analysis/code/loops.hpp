#pragma once

#include "analysis/code/disassembler.hpp"

namespace hotseam::code {

struct LoopPlace {
  uint16_t depth = 0;  // how many loops the instruction is in
  bool is_head = false;
  bool goes_back = false;  // it jumps to the head of one of them
};

// By instruction. A jump backwards alone is no loop: compilers put rare paths at the end, and jump back from there.
std::vector<LoopPlace> find_loops(const std::vector<Instruction>& instructions);

}  // namespace hotseam::code
