#include <cstring>

#include "tests/fuzz/targets.hpp"
#include "unwind/rule_finder.hpp"

namespace hotseam::fuzz {
namespace {

using unwind::Address;

// The input is all the memory there is: code, call frame information and stack.
struct InputMemory {
  static constexpr Address kStart = 0x10000;

  bool copy(Address address, void* buffer, size_t size) const {
    const Address offset = address - kStart;
    if (offset >= bytes.size() || size > bytes.size() - offset) return false;
    std::memcpy(buffer, bytes.data() + offset, size);
    return true;
  }
  template <class T>
  bool read(Address address, T& value) const {
    return copy(address, &value, sizeof value);
  }
  unwind::Frame frame_at(Address pc) const {
    return {unwind::CodeAddress::interrupted_at(pc), kStart + bytes.size() / 2, kStart + bytes.size() / 4, kStart};
  }

  std::string_view bytes;
};

}  // namespace

// The input is an .eh_frame_hdr and what follows it.
void eh_frame(std::string_view input) {
  const InputMemory memory{input};
  const auto table = unwind::search_table_of(memory, InputMemory::kStart);
  if (!table) return;
  for (uint64_t i = 0; i < std::min<uint64_t>(table->count, 8); ++i) {
    const Address function = InputMemory::kStart + unwind::Reads(memory).i32(table->entries + i * 8);
    for (const Address pc : {function, function + 20}) {
      unwind::apply_rule(memory, unwind::find_unwind_rule(memory, InputMemory::kStart, pc), memory.frame_at(pc));
    }
  }
}

void instructions(std::string_view input) {
  const InputMemory memory{input};
  constexpr Address kStart = InputMemory::kStart;
  require(unwind::instruction_at(memory, kStart).length <= sizeof(unwind::InstructionBytes));
  unwind::follows_call(memory, kStart + unwind::kWord);
  unwind::RunAhead run(memory, memory.frame_at(kStart), {kStart, kStart + input.size()}, 200);
  run.run_to_exit();
  run.caller_at_exit();
  run.caller_just_popped();
}

}  // namespace hotseam::fuzz
