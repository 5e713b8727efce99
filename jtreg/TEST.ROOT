# Tests of the agent in live JVMs. jtreg/run runs them; see docs/testing.md.
requiredVersion=7+1
# A soak test runs only when it is named.
keys=soak
