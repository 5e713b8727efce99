// Keeps the samples of a large merge from growing with its length. Those that differ only in their times become one
// that lasts from the first to the last, as far as they lie in one slice of time.
#pragma once

#include "recording/recording.hpp"

namespace hotseam::recording {

class SampleJoiner {
 public:
  // Beyond one for each kind of sample, it leaves `most_repeats`. No slice reaches across an end of the window, so
  // narrowing to that stays exact.
  SampleJoiner(size_t most_repeats, uint64_t from_ns, uint64_t to_ns)
      : most_repeats_(most_repeats), from_ns_(from_ns), to_ns_(to_ns), next_size_(most_repeats) {}

  // Call it as the samples grow. They are left in no order.
  void join_if_many(RunData& data);

  // 0 if nothing in the window was joined.
  uint64_t slice_ns() const { return has_joined_ ? slice_ns_ : 0; }

 private:
  uint64_t slice_of(const Sample& sample, uint64_t slice_ns) const;
  size_t count_joinable(const Samples& sorted, uint64_t slice_ns) const;
  bool can_join(const Sample& a, const Sample& b, uint64_t slice_ns) const;

  const size_t most_repeats_;
  const uint64_t from_ns_;
  const uint64_t to_ns_;
  size_t next_size_;
  uint64_t slice_ns_ = kSecond;
  bool has_joined_ = false;
};

}  // namespace hotseam::recording
