#include "analysis/code/disassembler.hpp"

#include <capstone/capstone.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/lazy_library.hpp"
#include "base/text.hpp"

namespace hotseam::code {
namespace {

constexpr LazyLibrary kCapstone{HOTSEAM_CAPSTONE};
HOTSEAM_LAZY(kCapstone, cs_close);
HOTSEAM_LAZY(kCapstone, cs_disasm_iter);
HOTSEAM_LAZY(kCapstone, cs_free);
HOTSEAM_LAZY(kCapstone, cs_malloc);
HOTSEAM_LAZY(kCapstone, cs_open);

using Flow = Instruction::Flow;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

Flow flow_on_x86_64(std::string_view mnemonic) {
  mnemonic.remove_prefix(mnemonic.rfind(' ') + 1);
  if (mnemonic == "call") return Flow::call;
  if (mnemonic == "jmp") return Flow::jump;
  if (mnemonic.starts_with('j') || mnemonic.starts_with("loop")) return Flow::branch;
  return is_one_of(mnemonic, {"ret", "hlt", "ud2", "int3"}) ? Flow::stop : Flow::next;
}

Flow flow_on_aarch64(std::string_view mnemonic) {
  if (mnemonic == "bl" || mnemonic == "blr") return Flow::call;
  if (mnemonic == "b" || mnemonic == "br") return Flow::jump;
  if (mnemonic.starts_with("b.") || is_one_of(mnemonic, {"cbz", "cbnz", "tbz", "tbnz"})) return Flow::branch;
  return is_one_of(mnemonic, {"ret", "brk", "hlt", "udf", "dcps1"}) ? Flow::stop : Flow::next;
}

// capstone 4 shows the hints that came after ARMv8.0 by number. Libraries with branch protection are full of them.
void name_aarch64_hint(Instruction& instruction) {
  static constexpr auto kHints = std::to_array<std::pair<int, std::string_view>>(
      {{0x06, "dgh"},       {0x07, "xpaclri"}, {0x08, "pacia1716"}, {0x0a, "pacib1716"}, {0x0c, "autia1716"},
       {0x0e, "autib1716"}, {0x10, "esb"},     {0x11, "psb csync"}, {0x12, "tsb csync"}, {0x14, "csdb"},
       {0x18, "paciaz"},    {0x19, "paciasp"}, {0x1a, "pacibz"},    {0x1b, "pacibsp"},   {0x1c, "autiaz"},
       {0x1d, "autiasp"},   {0x1e, "autibz"},  {0x1f, "autibsp"},   {0x20, "bti"},       {0x22, "bti c"},
       {0x24, "bti j"},     {0x26, "bti jc"}});
  if (instruction.mnemonic != "hint") return;
  const long number = std::strtol(instruction.operands.c_str() + 1, nullptr, 0);
  for (const auto& [hint, text] : kHints) {
    if (hint != number) continue;
    const size_t blank = std::min(text.find(' '), text.size());
    instruction.mnemonic = text.substr(0, blank);
    instruction.operands = trim(text.substr(blank));
  }
}

uint64_t last_operand_as_address(const std::string& operands) {
  const size_t start = operands.find_first_not_of('#', operands.rfind(' ') + 1);
  if (start == std::string::npos || operands.compare(start, 2, "0x") != 0) return 0;
  char* end = nullptr;
  const uint64_t address = std::strtoull(operands.c_str() + start, &end, 16);
  return *end == 0 ? address : 0;
}

// A poll reads a page that the JVM takes away, or compares the stack pointer with a word of the thread.
bool looks_like_poll(const Instruction& instruction, const Instruction& next) {
  const std::string& mnemonic = instruction.mnemonic;
  const std::string& operands = instruction.operands;
  if (mnemonic == "ldr") return operands.starts_with("wzr, [");
  if (mnemonic == "cmp") return operands.starts_with("rsp, qword ptr [r15") || operands == "sp, x8";
  const bool uses_result =
      next.flow == Flow::branch || next.mnemonic.starts_with("cmov") || next.mnemonic.starts_with("set");
  return mnemonic == "test" && operands.starts_with("dword ptr [") && operands.ends_with("], eax") && !uses_result;
}

// Of an instruction with a VEX or an EVEX prefix, or 0. capstone lacks many of those, and gets the length of some
// wrong.
size_t size_of_vector_instruction(std::string_view bytes) {
  const auto byte = [&](size_t at) { return at < bytes.size() ? static_cast<uint8_t>(bytes[at]) : 0; };
  const size_t prefix = byte(0) == 0xc5 ? 2 : byte(0) == 0xc4 ? 3 : byte(0) == 0x62 ? 4 : 0;
  if (prefix == 0) return 0;
  const int map = prefix == 2 ? 1 : byte(1) & 7;
  const int opcode = byte(prefix);
  if (map == 1 && opcode == 0x77) return prefix + 1;
  const int mode = byte(prefix + 1) >> 6;
  const bool has_index = mode != 3 && (byte(prefix + 1) & 7) == 4;
  const bool has_no_base = mode == 0 && (byte(prefix + (has_index ? 2 : 1)) & 7) == 5;
  const size_t displacement = mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0;
  const bool has_immediate =
      map == 3 || (map == 1 && ((opcode & 0xfc) == 0x70 || opcode == 0xc2 || (opcode >= 0xc4 && opcode <= 0xc6)));
  const size_t size = prefix + 2 + (has_index ? 1 : 0) + displacement + (has_immediate ? 1 : 0);
  return size <= bytes.size() ? size : 0;
}

}  // namespace

bool load_disassembler() {
  static const bool is_loaded = kCapstone.is_installed();
  return is_loaded;
}

Result<std::vector<Instruction>> disassemble(std::string_view processor, std::string_view bytes, uint64_t address,
                                             std::span<const uint64_t> starts, bool has_padding) {
  if (!load_disassembler()) return Error{"machine code cannot be shown without " HOTSEAM_CAPSTONE "; install capstone"};
  const bool is_x86 = processor == "x86_64";
  csh handle = 0;
  if ((!is_x86 && processor != "aarch64") ||
      cs_open(is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, is_x86 ? CS_MODE_64 : CS_MODE_ARM, &handle) != CS_ERR_OK) {
    return Error{"the machine code of " + quote(processor) + " cannot be shown; a newer hotseam may know it"};
  }
  cs_insn* decoded = cs_malloc(handle);
  std::vector<Instruction> all;
  // From the end of a path to the next known start.
  bool may_be_data = false;
  for (size_t offset = 0; offset < bytes.size(); offset += all.back().size) {
    Instruction& instruction = all.emplace_back(Instruction{address + offset});
    const auto next = std::ranges::upper_bound(starts, instruction.address);
    may_be_data &= next == starts.begin() || next[-1] != instruction.address;
    const size_t until_next =
        std::min(next != starts.end() ? *next - instruction.address : SIZE_MAX, bytes.size() - offset);
    const std::string_view room = bytes.substr(offset, may_be_data ? until_next : bytes.size());
    const auto* code = reinterpret_cast<const uint8_t*>(room.data());
    size_t left = room.size();
    uint64_t pc = instruction.address;
    const size_t known_size = is_x86 ? size_of_vector_instruction(room) : std::min<size_t>(4, room.size());
    if (!cs_disasm_iter(handle, &code, &left, &pc, decoded) || (known_size != 0 && decoded->size != known_size)) {
      instruction.size = known_size != 0 ? known_size : until_next;
      continue;
    }
    instruction = {instruction.address, decoded->size, decoded->mnemonic, decoded->op_str,
                   is_x86 ? flow_on_x86_64(decoded->mnemonic) : flow_on_aarch64(decoded->mnemonic)};
    if (!is_x86) name_aarch64_hint(instruction);
    if (instruction.flow != Flow::next && instruction.flow != Flow::stop) {
      instruction.target = last_operand_as_address(instruction.operands);
    }
    may_be_data |= has_padding && (instruction.flow == Flow::jump || instruction.flow == Flow::stop);
  }
  cs_free(decoded, 1);
  cs_close(&handle);
  for (size_t i = 0; i + 1 < all.size(); ++i) all[i].is_poll = looks_like_poll(all[i], all[i + 1]);
  return all;
}

}  // namespace hotseam::code
