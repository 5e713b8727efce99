#pragma once

#include <functional>

#include "base/result.hpp"

namespace hotseam {

// Starts a detached thread that can be sampled like any other, and takes none of the application's signals.
Status start_own_thread(const char* name, int sample_signal, std::function<void()> routine);

}  // namespace hotseam
