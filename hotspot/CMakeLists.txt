hotseam_sources(sources)
hotseam_keep_own_processor(sources)
hotseam_library(hotspot SOURCES ${sources} USES hotseam_unwind dep::jvmti)
