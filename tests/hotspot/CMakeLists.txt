hotseam_sources(sources)
hotseam_units(hotspot SOURCES ${sources} USES hotseam_hotspot)
