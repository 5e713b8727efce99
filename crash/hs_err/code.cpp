#include "crash/hs_err/code.hpp"

#include "base/byte_reader.hpp"
#include "base/call_instructions.hpp"

namespace hotseam::hs_err {
namespace {

// The target of b, or with `is_call` of bl.
std::optional<uint64_t> aarch64_branch_target(std::string_view code, uint64_t address, bool is_call) {
  const auto bits = ByteReader(code).fixed<uint32_t>();
  if (address % 4 != 0 || bits >> 26 != (is_call ? 0x25 : 0x05)) return std::nullopt;
  return address + int64_t{static_cast<int32_t>(bits << 6) >> 6} * 4;
}

// Where the bytes would jump if they were the start of an instruction.
std::optional<uint64_t> jump_target(const Binary& binary, std::string_view code, uint64_t address) {
  if (binary.is_aarch64()) return aarch64_branch_target(code, address, /*is_call=*/false);
  ByteReader reader(code);
  const auto opcode = reader.fixed<uint8_t>();
  const bool is_short = opcode == 0xeb;
  if (!is_short && opcode != 0xe9 && !(opcode == 0x0f && reader.fixed<uint8_t>() >> 4 == 8)) return std::nullopt;
  const int64_t distance = is_short ? reader.fixed<int8_t>() : reader.fixed<int32_t>();
  if (!reader.ok()) return std::nullopt;
  return address + (code.size() - reader.remaining()) + distance;
}

}  // namespace

bool follows_call(const Binary& binary, uint64_t address) {
  const std::string_view code = binary.code_at(address - sizeof(uint64_t), sizeof(uint64_t));
  const auto bytes = ByteReader(code).fixed<uint64_t>();
  return binary.is_aarch64() ? address % 4 == 0 && ends_with_aarch64_call(bytes) : ends_with_x86_64_call(bytes);
}

bool is_signal_return(const Binary& binary, uint64_t address) {
  using namespace std::string_view_literals;
  // mov x8, #SYS_rt_sigreturn; svc #0
  if (binary.is_aarch64()) return binary.code_at(address, 8) == "\x68\x11\x80\xd2\x01\0\0\xd4"sv;
  // mov $SYS_rt_sigreturn, %rax or %eax; syscall
  return binary.code_at(address, 9) == "\x48\xc7\xc0\x0f\0\0\0\x0f\x05"sv ||
         binary.code_at(address, 7) == "\xb8\x0f\0\0\0\x0f\x05"sv;
}

std::optional<uint64_t> direct_call_target(const Binary& binary, uint64_t return_address) {
  std::optional<uint64_t> target;
  if (binary.is_aarch64()) {
    target = aarch64_branch_target(binary.code_at(return_address - 4, 4), return_address - 4, /*is_call=*/true);
  } else if (ByteReader call(binary.code_at(return_address - 5, 5)); call.fixed<uint8_t>() == 0xe8) {
    target = return_address + call.fixed<int32_t>();
  }
  return target && binary.is_code(*target) ? target : std::nullopt;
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
    const std::optional<uint64_t> jump = jump_target(binary, code.substr(at), called->begin + at);
    if (!jump || !binary.is_code(*jump)) continue;
    const Binary::Function* reached = binary.function_at(*jump);
    const bool is_short = !binary.is_aarch64() && code[at] == '\xeb';
    if (reached == nullptr ? !is_short : callee != nullptr && reached->begin == callee->begin) return true;
  }
  return false;
}

}  // namespace hotseam::hs_err
