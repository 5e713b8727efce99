hotseam_units(diff SOURCES diff_test.cpp gate_test.cpp USES hotseam_output)
add_dependencies(diff_units hotseam)
target_compile_definitions(diff_units PRIVATE HOTSEAM_PROGRAM="$<TARGET_FILE:hotseam>")
if(HOTSEAM_SANITIZE)
  return()
endif()

foreach(browser chromium firefox-esr)
  add_test(NAME diff_page_${browser} COMMAND node --test-reporter=spec ${CMAKE_CURRENT_SOURCE_DIR}/diff.test.js)
  set_tests_properties(diff_page_${browser} PROPERTIES LABELS viewer TIMEOUT 600 ENVIRONMENT
    "WRITE_PAGES=${CMAKE_CURRENT_SOURCE_DIR}/write_pages.sh;HOTSEAM_BUILD=${PROJECT_BINARY_DIR};HOTSEAM_JDK=${HOTSEAM_JDK};TEST_BROWSER=${browser}")
endforeach()
