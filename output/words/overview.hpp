// What the page and the text summary say before they show any frame.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "options/options.hpp"
#include "profile/selection.hpp"
#include "recording/recording.hpp"

namespace hotseam::output {

struct Overview {
  struct Fact {
    std::string name;
    std::string value;
  };
  std::string title;
  std::vector<Fact> facts;
  std::vector<std::string> caveats;
};

// Printable, and empty if the recording has no such property.
std::string property(const recording::Recording& recording, const std::string& name);

Overview build_overview(const recording::Recording& recording, const Selection& selection, const ViewOptions& view);

// With a fact for each event, and the caveats of them all.
Overview build_overview_of_all(const recording::Recording& recording, std::string title);

}  // namespace hotseam::output
