#pragma once

#include <cstdint>

#include "profile/view.hpp"

namespace hotseam::output::page {

// Makes one sample of those that follow one another on a thread with the same stack and at the same rate, so that a
// page does not grow with the time for which threads are idle. No part of a count moves by more than a few times
// `tolerance_ns`.
void join_steady_samples(const Profile& profile, View& view, uint64_t tolerance_ns);

}  // namespace hotseam::output::page
