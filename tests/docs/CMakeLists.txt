add_test(NAME links COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_links.sh ${PROJECT_SOURCE_DIR})
add_test(NAME links_can_fail COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/planted_links.sh)
set_tests_properties(links links_can_fail PROPERTIES LABELS layering)
