#pragma once

#include "agent/events/event_source.hpp"

namespace hotseam::agent {

std::unique_ptr<EventSource> make_lock_source();

}  // namespace hotseam::agent
