hotseam_sources(sources)
hotseam_units(input SOURCES ${sources} USES hotseam_output dep::isal)
