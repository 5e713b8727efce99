// Chooses the processor. No other file outside its folder names that folder.
#pragma once

#ifdef __x86_64__
#include "hotspot/x86_64/call_patch.hpp"
#include "hotspot/x86_64/compiled_step.hpp"
#include "hotspot/x86_64/continuation_step.hpp"
#include "hotspot/x86_64/frame_slots.hpp"
#include "hotspot/x86_64/frozen_frames.hpp"
#include "hotspot/x86_64/interpreted_step.hpp"
#include "hotspot/x86_64/java_context.hpp"
#include "hotspot/x86_64/runtime_call.hpp"
#include "hotspot/x86_64/seen_frames.hpp"
#include "hotspot/x86_64/stub_step.hpp"
#else
#error "hotspot/ has no folder for this processor"
#endif
