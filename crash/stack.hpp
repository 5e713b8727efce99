#pragma once

#include <string>

#include "profile/profile.hpp"

namespace hotseam::crash {

// The crashed thread's frames, from the innermost, in the manner of HotSpot's own log.
std::string write_crash_stack(const Profile& profile);

// The binaries on that stack, with their build-ids.
std::string write_crash_binaries(const Profile& profile);

}  // namespace hotseam::crash
