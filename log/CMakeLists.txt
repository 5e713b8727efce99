hotseam_sources(sources)
hotseam_library(log SOURCES ${sources} USES hotseam_base)
