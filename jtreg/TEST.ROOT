# Tests of the agent in live JVMs. jtreg/run runs them; see docs/testing.md.
requiredVersion=7+1
# Tests with the first two keywords run only when they are asked for. Those with the last run in each setting.
keys=soak stress accuracy
