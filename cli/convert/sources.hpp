// What the commands do about --source.
#pragma once

#include "options/options.hpp"
#include "output/writer.hpp"
#include "recording/recording.hpp"

namespace hotseam::cli {

Result<output::source::SourceFinder> open_sources(const recording::RunInfo& run,
                                                  const std::vector<std::string>& places);

// Before a run. `java` is the launcher's path or name, or empty if it is not known; then 'jdk' is checked at the end.
Status check_sources(const Options& options, const std::string& java);

// Before a conversion. One that the agent has started is never refused, since that would cost the profile.
Status check_sources(const ViewOptions& view, Format format, const recording::RunInfo& run);

// output::render with the view's sources. A place that cannot be used is reported and left out.
bool render_with_sources(const Profile& profile, const ViewOptions& view, Format format, const output::TextSink& sink);

}  // namespace hotseam::cli
