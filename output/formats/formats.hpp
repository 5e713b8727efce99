// Other tools' formats. Each function gives the contents of a file.
#pragma once

#include <cstdint>
#include <string>

#include "options/options.hpp"
#include "output/words/overview.hpp"
#include "profile/view.hpp"
#include "profile/selection.hpp"
#include "recording/recording.hpp"

namespace hotseam::output::formats {

// Has every event of the recording, whatever the view's `event` and `live` are.
std::string write_jfr(const recording::Recording& recording, const ViewOptions& view);

std::string write_pprof(const recording::Recording& recording, const Profile& profile, const ViewOptions& view,
                        const Overview& overview);

std::string write_speedscope(const Profile& profile, const ViewOptions& view, const Overview& overview);

std::string write_svg(const Profile& profile, const Selection& selection, const ViewOptions& view,
                      const Overview& overview);

// "java/util/HashMap.java", or a native frame's path as its compiler saw it. Empty if it is not known.
inline std::string source_path(const Profile& profile, const Frame& frame) {
  const std::string& class_name = profile.functions[frame.function].class_name;
  return frame.file == 0 ? "" : class_name.substr(0, class_name.rfind('/') + 1) + profile.files[frame.file];
}

// How many of a profile's counts make one sample: 1, or 100 if they are in hundredths.
constexpr uint64_t counts_per_sample(uint32_t decimals) {
  uint64_t counts = 1;
  for (; decimals > 0; --decimals) counts *= 10;
  return counts;
}

}  // namespace hotseam::output::formats
