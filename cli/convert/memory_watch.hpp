#pragma once

namespace hotseam::cli {

// A conversion often shares a memory limit with the JVM. At that limit the kernel kills the largest process, and
// Kubernetes and systemd may end them all. So from this call on, this process exits with an error before it gets there.
void watch_memory_limit();

}  // namespace hotseam::cli
