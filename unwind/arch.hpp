// Chooses the processor. No other file outside its folder names that folder.
#pragma once

#ifdef __x86_64__
#include "unwind/x86_64/blocked_frame.hpp"
#include "unwind/x86_64/go_step.hpp"
#include "unwind/x86_64/guarded_load.hpp"
#include "unwind/x86_64/instruction.hpp"
#include "unwind/x86_64/registers.hpp"
#include "unwind/x86_64/run_ahead.hpp"
#include "unwind/x86_64/system_call.hpp"
#include "unwind/x86_64/unwind_rule.hpp"
#else
#error "unwind/ has no folder for this processor"
#endif
