# Tests of the agent in live JVMs. jtreg/run runs them; see docs/testing.md.
requiredVersion=7+1
# Tests with these keywords run only when they are asked for.
keys=soak stress
