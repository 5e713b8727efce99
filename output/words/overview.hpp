// The words of a Summary.
#pragma once

#include <string>
#include <vector>

#include "analysis/summary.hpp"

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

Overview overview_of(const Summary& summary, const ViewOptions& options);

// For `summarize_all`: with a fact for each event, and each caveat after its event's name.
Overview overview_of_all(const Summary& summary, std::string title = "");

std::vector<std::string> describe_each(const std::vector<Degradation>& degradations);

}  // namespace hotseam::output
