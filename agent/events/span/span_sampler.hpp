// Samples the threads that are in a span and not running. Their running time comes from the CPU samples.
#pragma once

#include "agent/events/event_source.hpp"
#include "agent/inspect/rounds.hpp"

namespace hotseam::agent {

Result<std::shared_ptr<Rounds>> start_sampling_spans(const SourceContext& context, SpanTable& table);

}  // namespace hotseam::agent
