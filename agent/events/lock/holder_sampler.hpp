// Samples the holders of the locks that threads are waiting for.
#pragma once

#include "agent/events/lock/lock_capture.hpp"
#include "agent/inspect/rounds.hpp"

namespace hotseam::agent {

Result<std::shared_ptr<Rounds>> start_sampling_holders(LockCapture& capture, const hotspot::VmStructs& structs);

}  // namespace hotseam::agent
