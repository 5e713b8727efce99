#pragma once

#include "agent/events/nativemem/interposer.hpp"
#include "agent/events/nativemem/tracker.hpp"

namespace hotseam::agent {

// There is one, and it is never freed: a library may keep the address of a hook.
struct MallocCapture {
  MallocTracker tracker;
  Interposer interposer;
};

// Puts the hooks in place of the allocator's functions, until `interposer.remove()`.
Result<MallocCapture*> hook_allocator(Sampler& sampler);

}  // namespace hotseam::agent
