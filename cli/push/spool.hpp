// A folder of requests that wait to be sent. Each is a file, and their names sort by age.
#pragma once

#include "base/push_state.hpp"
#include "base/result.hpp"

namespace hotseam::cli {

// Makes the folder if need be. Beyond `most_bytes`, unless that is 0, the oldest are dropped with a warning.
Status add_to_spool(const std::string& folder, const std::vector<std::string>& requests, uint64_t most_bytes);

// Sends from the oldest on, until the spools are empty or the receiver cannot take one now. It reports each trouble
// that `state` shows to be new.
void send_spools(const std::vector<std::string>& folders, const std::string& url, PushState& state);

}  // namespace hotseam::cli
