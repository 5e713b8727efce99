if(HOTSEAM_SANITIZE)
  return()
endif()

add_executable(write_pages write_pages.cpp)
target_link_libraries(write_pages PRIVATE hotseam_output)
target_compile_options(write_pages PRIVATE -O0 -g1)

# Node, Chromium and the npm packages are looked for when the test runs, since building needs none of them.
add_test(NAME viewer COMMAND node --test-reporter=spec ${CMAKE_CURRENT_SOURCE_DIR}/viewer.test.js)
set_tests_properties(viewer PROPERTIES LABELS viewer TIMEOUT 600 ENVIRONMENT WRITE_PAGES=$<TARGET_FILE:write_pages>)
