// What the instructions around an address tell about a frame.
#pragma once

#include <cstdint>
#include <optional>

#include "crash/hs_err/binary.hpp"

namespace hotseam::hs_err {

bool follows_call(const Binary& binary, uint64_t address);

// Whether this is the trampoline that a signal handler returns to.
bool is_signal_return(const Binary& binary, uint64_t address);

// Nothing for a call through a register or memory.
std::optional<uint64_t> direct_call_target(const Binary& binary, uint64_t return_address);

// False if the call before `return_address` is to a function that neither is the callee nor jumps to it.
bool may_have_called(Binary& binary, uint64_t return_address, Binary& callee_binary, uint64_t callee_address);

}  // namespace hotseam::hs_err
