hotseam_sources(sources)
hotseam_library(hotspot SOURCES ${sources} USES hotseam_unwind dep::jvmti)
