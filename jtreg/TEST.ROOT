# Tests of the agent in live JVMs. jtreg/run runs them; see jtreg/README.md.
requiredVersion=7+1
# soak, stress: runs only when it is asked for.
# alone: the same, and with no other test beside it.
# inlining, jmh: the same, since they are long. jmh needs HOTSEAM_JMH, a folder with its jars.
# server: the same, as a user.
# accuracy: runs as root, as a user and in a container.
# short: what every JDK runs. emulated: what jtreg/emulate runs by default.
# peer, mounts, perf, kernel: needs async-profiler, a mount namespace, perf_event, or kernel frames. Where that is
# missing, jtreg/run reports the test as not run.
keys=soak stress alone inlining jmh server accuracy short emulated peer mounts perf kernel
