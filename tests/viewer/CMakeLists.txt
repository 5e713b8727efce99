if(HOTSEAM_SANITIZE)
  return()
endif()

add_executable(write_pages write_pages.cpp)
target_link_libraries(write_pages PRIVATE hotseam_output)
target_compile_options(write_pages PRIVATE -O0 -g1)

# Node, the browsers and the npm packages are looked for when the test runs, since building needs none of them.
foreach(browser chromium firefox-esr)
  add_test(NAME viewer_${browser} COMMAND node --test-reporter=spec ${CMAKE_CURRENT_SOURCE_DIR}/viewer.test.js)
  # They are the longest of the tests that share the machine, so they start first.
  set_tests_properties(viewer_${browser} PROPERTIES COST 100 LABELS viewer TIMEOUT 600 ENVIRONMENT
    "WRITE_PAGES=$<TARGET_FILE:write_pages>;TEST_BROWSER=${browser}")
endforeach()
