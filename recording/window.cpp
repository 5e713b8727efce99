#include "recording/window.hpp"

#include <algorithm>

namespace hotseam::recording {
namespace {

uint64_t duration_before(const Sample& sample, uint64_t time_ns) {
  const uint64_t after_ns = sample.time_ns - std::min(time_ns, sample.time_ns);
  return sample.duration_ns - std::min(after_ns, sample.duration_ns);
}

}  // namespace

std::optional<Sample> part_in_window(Sample sample, uint64_t from_ns, uint64_t to_ns) {
  if (from_ns == 0 && sample.time_ns < to_ns) return sample;
  sample.duration_ns = std::min(sample.duration_ns, sample.time_ns);
  if (sample.duration_ns == 0) {
    return sample.time_ns >= from_ns && sample.time_ns < to_ns ? std::optional(sample) : std::nullopt;
  }
  const bool is_wait = kind_of(sample.event).is_wait;
  const uint64_t pieces = is_wait ? sample.duration_ns : sample.count;
  const uint64_t first = fraction_of(pieces, duration_before(sample, from_ns), sample.duration_ns);
  const uint64_t end = fraction_of(pieces, duration_before(sample, to_ns), sample.duration_ns);
  if (first >= end) return std::nullopt;

  const uint64_t after_ns = sample.duration_ns - fraction_of(sample.duration_ns, end, pieces);
  sample.duration_ns -= after_ns + fraction_of(sample.duration_ns, first, pieces);
  sample.time_ns = std::clamp(sample.time_ns - after_ns, from_ns, to_ns);
  sample.amount = fraction_of(sample.amount, end, pieces) - fraction_of(sample.amount, first, pieces);
  if (!is_wait) sample.count = static_cast<uint32_t>(end - first);
  return sample;
}

}  // namespace hotseam::recording
