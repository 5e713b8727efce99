#pragma once

#include <unistd.h>

#include <exception>
#include <string_view>

#include "base/file.hpp"

namespace hotseam::agent {

// Runs `work` so that no exception reaches the JVM. The only one to expect is that memory ran out.
template <class Work>
bool contained(Work work) noexcept {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    for (const std::string_view part : {"hotseam: error: the profile is incomplete: ", error.what(), "\n"}) {
      write_all(STDERR_FILENO, part);
    }
    return false;
  }
}

}  // namespace hotseam::agent
