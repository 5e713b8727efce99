#pragma once

#include <string>
#include <vector>

#include "options/options.hpp"
#include "recording/recording.hpp"

namespace hotseam::output {

namespace source {
class SourceFinder;
}

// The contents of an output file. `format` is any but Format::recording. A page embeds what `sources` finds.
std::string render(const recording::Recording& recording, const ViewOptions& view, Format format,
                   source::SourceFinder* sources = nullptr);

// What keeps the profile of this event from being complete or exact, one sentence each.
std::vector<std::string> caveats(const recording::Recording& recording, Event event = Event::cpu);

// The degradations that only the views of other events show, each after its event's name.
std::vector<std::string> degradations_elsewhere(const recording::Recording& recording, Event shown);

// Those of every sampled event, for the reports.
std::vector<std::string> caveats_of_all(const recording::Recording& recording);

}  // namespace hotseam::output
