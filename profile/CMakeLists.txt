hotseam_sources(sources)
hotseam_library(profile SOURCES ${sources} USES hotseam_recording hotseam_symbols dep::fmt)
