#pragma once

namespace hotseam::agent {

// False if a seccomp filter may answer perf_event_open by killing the caller, as systemd's SystemCallFilter does. Under
// a filter, a child process tries the call, once.
bool perf_event_open_is_harmless();

}  // namespace hotseam::agent
