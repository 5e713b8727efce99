#pragma once

#include <string>
#include <utility>
#include <vector>

#include "log/decorators.hpp"

namespace hotseam::xlog {

// Lines that stay together. Each output takes those of the levels that it selects.
struct Event {
  struct Line {
    Level level;
    std::string text;
  };

  explicit Event(TagSet set, Origin where = Origin::here()) : tag_set(set.index), origin(where) {}

  Event& add(Level level, std::string text) {
    lines.push_back({level, std::move(text)});
    return *this;
  }

  size_t tag_set;
  Origin origin;
  std::vector<Line> lines;
};

}  // namespace hotseam::xlog
