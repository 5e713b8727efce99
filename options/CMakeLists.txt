hotseam_sources(sources)
hotseam_library(options SOURCES ${sources} USES hotseam_log)
