#pragma once

#include "recording/recording.hpp"

namespace hotseam::input {

// For spans that have only their names, threads and times: counts them, nests them, and puts the samples into them.
void link_spans(recording::RunData& data);

}  // namespace hotseam::input
