#pragma once

#include "agent/event_source.hpp"

namespace hotseam::agent {

std::unique_ptr<EventSource> make_pause_source();

}  // namespace hotseam::agent
