// A profile's frames have no address and no bci. The formats that want those get them from the recording's sites.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "profile/view.hpp"
#include "recording/recording.hpp"

namespace hotseam::output::formats {

// A site with the profile's frames that it expands to, or one frame with no site: a marker or a label.
struct PhysicalFrame {
  uint32_t site = recording::kNoSite;
  std::span<const uint32_t> frames;  // outermost first
};

// The stack of one sample at a time.
class PhysicalStack {
 public:
  PhysicalStack(const recording::Recording& recording, const Profile& profile);

  // Innermost first, without the labels on top. It holds until the next call.
  std::span<const PhysicalFrame> of(const Sample& sample);

  // The sample's stack in the profile, without the labels on top.
  uint32_t unlabelled(const Sample& sample) const;

  // The same number for samples that have the same physical frames.
  uint64_t identity(const Sample& sample) const;

 private:
  size_t frames_in(uint32_t site);
  bool begins_with(uint32_t site, uint32_t frame) const;

  const recording::Recording& recording_;
  const Profile& profile_;
  std::vector<uint32_t> frame_counts_;  // by site; 0 until it is needed
  std::vector<uint32_t> sites_;
  std::vector<uint32_t> frames_;
  std::vector<PhysicalFrame> stack_;
};

}  // namespace hotseam::output::formats
