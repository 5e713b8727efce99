hotseam_sources(sources)
hotseam_units(log SOURCES ${sources} USES hotseam_options)
