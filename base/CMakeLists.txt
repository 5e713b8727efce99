hotseam_sources(sources)
hotseam_library(base SOURCES ${sources} USES Threads::Threads)
