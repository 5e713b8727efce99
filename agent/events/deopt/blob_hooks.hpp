// Every trap and every deoptimized frame passes through one of two blobs of generated code.
#pragma once

#include "agent/events/deopt/capture.hpp"

namespace hotseam::agent {

// Does nothing for any other blob, or for one that is hooked already. Call both functions with `hooks_mutex` held.
Status hook_blob(std::string_view name, unwind::AddressRange code);
void unhook_blobs();

}  // namespace hotseam::agent
