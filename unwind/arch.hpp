// Chooses the processor. No other file outside its folder names that folder.
#pragma once

#if defined(__x86_64__)
#include "unwind/x86_64/blocked_frame.hpp"
#include "unwind/x86_64/go_step.hpp"
#include "unwind/x86_64/guarded_load.hpp"
#include "unwind/x86_64/instruction.hpp"
#include "unwind/x86_64/kernel_interface.hpp"
#include "unwind/x86_64/registers.hpp"
#include "unwind/x86_64/run_ahead.hpp"
#include "unwind/x86_64/system_call.hpp"
#include "unwind/x86_64/unwind_rule.hpp"
#elif defined(__aarch64__)
#include "unwind/aarch64/blocked_frame.hpp"
#include "unwind/aarch64/go_step.hpp"
#include "unwind/aarch64/guarded_load.hpp"
#include "unwind/aarch64/instruction.hpp"
#include "unwind/aarch64/kernel_interface.hpp"
#include "unwind/aarch64/registers.hpp"
#include "unwind/aarch64/run_ahead.hpp"
#include "unwind/aarch64/system_call.hpp"
#include "unwind/aarch64/unwind_rule.hpp"
#else
#error "unwind/ has no folder for this processor"
#endif
