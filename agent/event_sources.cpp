// The one list of event sources.
#include "agent/event_source.hpp"

#include "agent/deopt/deopt_source.hpp"

namespace hotseam::agent {

EventSources make_event_sources(const Options& options) {
  EventSources sources;
  if (options.sampling.captures_deopts) sources.push_back(make_deopt_source());
  return sources;
}

}  // namespace hotseam::agent
