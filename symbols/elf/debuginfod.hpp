#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace hotseam::symbols {

struct DebuginfodClient {
  // libdebuginfod is loaded on first use, because with libcurl and TLS it takes longer to load than an indexed look-up.
  const char* library = "libdebuginfod.so.1";
  std::chrono::milliseconds longest_silence = std::chrono::seconds(20);
  std::chrono::milliseconds longest_download = std::chrono::minutes(10);
  // After one request has taken too long no more are made, since a profile has dozens of binaries.
  bool has_given_up = false;

  // Asks the servers in DEBUGINFOD_URLS for a debug file, and gives its path in libdebuginfod's own cache. The caller
  // checks that it is the right file.
  Result<std::string> fetch(std::string_view build_id);
};

}  // namespace hotseam::symbols
