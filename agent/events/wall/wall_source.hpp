#pragma once

#include "agent/events/event_source.hpp"

namespace hotseam::agent {

std::unique_ptr<EventSource> make_wall_source();

}  // namespace hotseam::agent
