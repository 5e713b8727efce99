#pragma once

#include <unistd.h>

#include <atomic>
#include <exception>
#include <new>
#include <string_view>

#include "base/standard_streams.hpp"

namespace hotseam::agent {

// The recording reports this count as a degradation.
inline std::atomic<uint64_t> g_caught_exceptions;

// Runs `work` so that no exception reaches the JVM. The only one to expect is that memory ran out.
template <class Work>
bool run_catching(Work work) noexcept {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    ++g_caught_exceptions;
    const char* cause = dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
    for (const std::string_view part : {"hotseam: error: the profile is incomplete: ", cause, "\n"}) {
      write_to_stream(STDERR_FILENO, part);
    }
    return false;
  }
}

}  // namespace hotseam::agent
