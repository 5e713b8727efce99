#pragma once

#include "agent/events/nativemem/interposer.hpp"
#include "agent/events/nativemem/tracker.hpp"

namespace hotseam::agent {

// Once. Makes the hooks ready to pass calls on and to tell `tracker`; both arguments last as long as the process.
Interposer prepare_malloc_hooks(MallocTracker& tracker, MallocTables& tables);

}  // namespace hotseam::agent
