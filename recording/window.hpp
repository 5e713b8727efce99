#pragma once

#include <cstdint>
#include <optional>

#include "recording/recording.hpp"

namespace hotseam::recording {

// `whole` times `part` over `parts`, to the nearest.
inline uint64_t fraction_of(uint64_t whole, uint64_t part, uint64_t parts) {
  return static_cast<uint64_t>((static_cast<__uint128_t>(whole) * part + parts / 2) / parts);
}

// The part of a sample that lies from `from_ns` up to but not at `to_ns`, or nothing. A wait for a lock is cut at any
// point. Any other sample is cut between its intervals, each of which goes where its middle lies. The parts in windows
// that follow one another add up to the whole. One that began before the recording is taken to begin with it.
std::optional<Sample> part_in_window(Sample sample, uint64_t from_ns, uint64_t to_ns);

}  // namespace hotseam::recording
