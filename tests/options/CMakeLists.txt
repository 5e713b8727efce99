hotseam_sources(sources)
hotseam_units(options SOURCES ${sources} USES hotseam_options)
