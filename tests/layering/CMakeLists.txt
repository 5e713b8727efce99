add_test(NAME layering COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_includes.sh ${PROJECT_SOURCE_DIR})
add_test(NAME layering_can_fail COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/planted_includes.sh)
set_tests_properties(layering layering_can_fail PROPERTIES LABELS layering)
