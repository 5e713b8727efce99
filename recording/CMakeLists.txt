hotseam_sources(sources)
hotseam_library(recording SOURCES ${sources} USES hotseam_options)
# Only merging and narrowing use fmt, and the agent links neither.
target_compile_definitions(hotseam_recording PRIVATE FMT_HEADER_ONLY)
