// What glibc and musl have under different names. One build of the agent loads under both.
#pragma once

namespace hotseam::agent {

// As pthread_atfork.
void run_in_forked_children(void (*function)());

}  // namespace hotseam::agent
