// The one list of event sources.
#include "agent/event_source.hpp"

namespace hotseam::agent {

EventSources make_event_sources([[maybe_unused]] const Options& options) {
  EventSources sources;
  return sources;
}

}  // namespace hotseam::agent
