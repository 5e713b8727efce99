// The machine code and the registers that the tests build frames from.
#pragma once

#if defined(__x86_64__)
#include "tests/unwind/x86_64/processor.hpp"
#else
#include "tests/unwind/aarch64/processor.hpp"
#endif
