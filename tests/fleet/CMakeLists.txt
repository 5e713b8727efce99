if(HOTSEAM_SANITIZE)
  return()
endif()
add_library(mock_file_server MODULE ../mock_file_server.cpp)
target_link_libraries(mock_file_server PRIVATE hotseam_settings)
add_test(NAME fleet COMMAND node --test-reporter=spec ${CMAKE_CURRENT_SOURCE_DIR}/fleet.test.js)
set_tests_properties(fleet PROPERTIES LABELS fleet TIMEOUT 600 SKIP_RETURN_CODE 77 ENVIRONMENT
  "HOTSEAM_BUILD=${PROJECT_BINARY_DIR};JAVA_HOME=${HOTSEAM_JDK};HOTSEAM_CACHE=${PROJECT_BINARY_DIR}/jtreg/cache")
set_property(TEST fleet APPEND PROPERTY ENVIRONMENT MOCK_FILE_SERVER=$<TARGET_FILE:mock_file_server>)
