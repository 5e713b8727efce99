// What the commands do about --source.
#pragma once

#include "options/options.hpp"
#include "recording/recording.hpp"

namespace hotseam::cli {

// Before a run. `java` is the launcher's path or name, or empty if it is not known; then 'jdk' is checked at the end.
Status check_sources(const Options& options, const std::string& java);

// Before a conversion. One that the agent has started is never refused, since that would cost the profile.
Status check_sources(const ViewOptions& view, Format format, const recording::Recording& recording);

// output::render with the view's sources. A place that cannot be used is reported and left out.
std::string render_with_sources(const recording::Recording& recording, const ViewOptions& view, Format format);

void note_if_sources_are_unused(const ViewOptions& view, Format format);

}  // namespace hotseam::cli
