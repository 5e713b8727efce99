hotseam_sources(sources)
hotseam_units(output SOURCES ${sources} USES hotseam_crash)
