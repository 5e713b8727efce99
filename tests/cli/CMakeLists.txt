hotseam_units(cli SOURCES cli_test.cpp USES hotseam_recording hotseam_unwind)
add_dependencies(cli_units hotseam)
target_compile_definitions(cli_units PRIVATE HOTSEAM_PROGRAM="$<TARGET_FILE:hotseam>")
