hotseam_sources(sources)
hotseam_library(analysis SOURCES ${sources} USES hotseam_profile dep::capstone)
