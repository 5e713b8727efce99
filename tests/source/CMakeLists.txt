hotseam_units(source SOURCES source_test.cpp USES hotseam_output dep::isal)
target_compile_definitions(source_units PRIVATE HOTSEAM_PROGRAM="$<TARGET_FILE:hotseam>" CMAKE_COMMAND="${CMAKE_COMMAND}")
add_dependencies(source_units hotseam)
