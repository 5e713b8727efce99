#include "crash/hs_err/code.hpp"

#include "base/byte_reader.hpp"

namespace hotseam::hs_err {
namespace {

// Where the bytes would jump if they were the start of an instruction.
std::optional<uint64_t> jump_target(std::string_view code, uint64_t address) {
  ByteReader reader(code);
  const auto opcode = reader.fixed<uint8_t>();
  const bool is_short = opcode == 0xeb;
  if (!is_short && opcode != 0xe9 && !(opcode == 0x0f && reader.fixed<uint8_t>() >> 4 == 8)) return std::nullopt;
  const int64_t distance = is_short ? reader.fixed<int8_t>() : reader.fixed<int32_t>();
  if (!reader.ok()) return std::nullopt;
  return address + (code.size() - reader.remaining()) + distance;
}

}  // namespace

bool follows_call(const Binary& binary, uint64_t address, CallTest ends_with_call) {
  const std::string_view code = binary.code_at(address - sizeof(uint64_t), sizeof(uint64_t));
  return !code.empty() && ends_with_call(ByteReader(code).fixed<uint64_t>());
}

bool is_signal_return(const Binary& binary, uint64_t address) {
  using namespace std::string_view_literals;
  // mov $SYS_rt_sigreturn, %rax or %eax; syscall
  return binary.code_at(address, 9) == "\x48\xc7\xc0\x0f\0\0\0\x0f\x05"sv ||
         binary.code_at(address, 7) == "\xb8\x0f\0\0\0\x0f\x05"sv;
}

std::optional<uint64_t> direct_call_target(const Binary& binary, uint64_t return_address) {
  ByteReader call(binary.code_at(return_address - 5, 5));
  if (call.fixed<uint8_t>() != 0xe8) return std::nullopt;
  const uint64_t target = return_address + call.fixed<int32_t>();
  return binary.is_code(target) ? std::optional(target) : std::nullopt;
}

bool may_have_called(Binary& binary, uint64_t return_address, Binary& callee_binary, uint64_t callee_address) {
  const std::optional<uint64_t> target = direct_call_target(binary, return_address);
  const Binary::Function* called = target ? binary.function_at(*target) : nullptr;
  if (called == nullptr) return true;  // a pointer, a PLT stub or a stripped function
  const Binary::Function* callee = &binary == &callee_binary ? binary.function_at(callee_address) : nullptr;
  if (callee != nullptr && callee->begin == called->begin) return true;

  // A tail call, or a jump to the function's cold part.
  const std::string_view code = binary.code_at(called->begin, called->end - called->begin);
  for (size_t at = 0; at < code.size(); ++at) {
    const std::optional<uint64_t> jump = jump_target(code.substr(at), called->begin + at);
    if (!jump || !binary.is_code(*jump)) continue;
    const Binary::Function* reached = binary.function_at(*jump);
    if (reached == nullptr ? code[at] != '\xeb' : callee != nullptr && reached->begin == callee->begin) return true;
  }
  return false;
}

}  // namespace hotseam::hs_err
