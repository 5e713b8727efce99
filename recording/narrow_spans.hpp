// What narrowing a recording does with its spans.
#pragma once

#include <functional>

#include "options/options.hpp"
#include "recording/recording.hpp"

namespace hotseam::recording {

inline bool narrows_by_span(const ViewOptions& view) {
  return !view.span_patterns.empty() || view.latency_ns != 0;
}

// By span: whether it lies in one that `span` and `latency` ask for, or is one.
std::vector<bool> spans_asked_for(const RunData& data, const ViewOptions& view);

// Call it once the samples are narrowed. A span stays if a sample needs it, and counts if it ends in the window and
// `keeps` it. The counts of all calls cannot be told apart by thread or by label, so under such a filter they give way
// to an estimate from the weights.
void narrow_spans(RunData& data, const ViewOptions& view, const std::function<bool(uint32_t span)>& keeps);

// In quotes, or "none".
std::string list_span_names(const RunData& data);

}  // namespace hotseam::recording
