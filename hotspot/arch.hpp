// Chooses the processor. No other file outside its folder names that folder.
#pragma once

#if defined(__x86_64__)
#include "hotspot/x86_64/call_sites.hpp"
#include "hotspot/x86_64/compiled_exit.hpp"
#include "hotspot/x86_64/conventions.hpp"
#include "hotspot/x86_64/interpreted_step.hpp"
#include "hotspot/x86_64/runtime_call.hpp"
#include "hotspot/x86_64/stub_step.hpp"
#elif defined(__aarch64__)
#include "hotspot/aarch64/call_sites.hpp"
#include "hotspot/aarch64/compiled_exit.hpp"
#include "hotspot/aarch64/conventions.hpp"
#include "hotspot/aarch64/interpreted_step.hpp"
#include "hotspot/aarch64/runtime_call.hpp"
#include "hotspot/aarch64/stub_step.hpp"
#else
#error "hotspot/ has no folder for this processor"
#endif
