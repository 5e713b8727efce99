// A recording that is in the way of a new one.
#pragma once

#include "base/held_file.hpp"

namespace hotseam::agent {

// The recording of a run that was killed or crashed is the one that people need, so it gets another name, with a
// warning that tells which. False if the file is anything else.
Result<bool> set_aside_if_unfinished(const HeldFile& file, const std::string& path);

}  // namespace hotseam::agent
