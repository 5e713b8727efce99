// What a sample was part of, by which the page colours its timeline and filters.
#pragma once

#include <optional>

#include "analysis/activity/attribution.hpp"
#include "analysis/idle.hpp"
#include "output/words/json.hpp"

namespace hotseam::output::page {

// CPU time has activities and GC phases, and wall-clock time has occupations. Other events have neither.
class WorkTable {
 public:
  explicit WorkTable(const View& view);

  bool is_empty() const { return !attributor_ && !occupations_; }

  const activity::Attributor* attributor() const { return attributor_ ? &*attributor_ : nullptr; }

  // An index of the list.
  uint64_t work_of(const ViewSample& sample) const;

  // The Work[] of viewer/data.js.
  Json json() const;

 private:
  std::optional<activity::Attributor> attributor_;
  std::optional<Occupations> occupations_;
};

}  // namespace hotseam::output::page
