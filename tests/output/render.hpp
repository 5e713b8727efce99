// The way from a recording to an output, in one step.
#pragma once

#include "output/render.hpp"

namespace hotseam::test {

inline std::string render(const recording::Recording& recording, const ViewOptions& options, Format format,
                          output::source::SourceFinder* sources = nullptr) {
  return output::render({build_profile(recording), options, sources}, format);
}

inline View view_of(const recording::Recording& recording, const ViewOptions& options = {},
                    Format format = Format::text) {
  return build_view(build_profile(recording), options, format);
}

inline std::vector<std::string> caveats_of(const recording::Recording& recording, Event event = Event::cpu) {
  return output::describe_each(caveats(recording, event));
}

}  // namespace hotseam::test
