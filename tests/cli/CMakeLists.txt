hotseam_sources(sources)
hotseam_units(cli SOURCES ${sources} USES hotseam_recording hotseam_unwind APART privileged)
add_dependencies(cli_units hotseam)
target_compile_definitions(cli_units PRIVATE HOTSEAM_PROGRAM="$<TARGET_FILE:hotseam>")
