hotseam_sources(sources)
hotseam_keep_own_processor(sources)
hotseam_units(hotspot SOURCES ${sources} USES hotseam_hotspot)
