# jtreg/formats/ runs this too.
add_executable(write_formats write_formats.cpp)
target_link_libraries(write_formats PRIVATE hotseam_output)
target_compile_options(write_formats PRIVATE -O0 -g1)

if(HOTSEAM_SANITIZE)
  # Here the sanitizers are the check.
  add_test(NAME write_formats COMMAND write_formats ${CMAKE_CURRENT_BINARY_DIR} .jfr .otlp .pb.gz .speedscope.json .svg)
  set_tests_properties(write_formats PROPERTIES LABELS unit TIMEOUT 600)
  return()
endif()

# The readers are looked for when the test runs, since building needs none of them.
add_test(NAME formats COMMAND node --test-reporter=spec ${CMAKE_CURRENT_SOURCE_DIR}/formats.test.js)
set_tests_properties(formats PROPERTIES LABELS viewer TIMEOUT 600 ENVIRONMENT
  "WRITE_FORMATS=$<TARGET_FILE:write_formats>;HOTSEAM=$<TARGET_FILE:hotseam>;JAVA=${HOTSEAM_JDK}/bin/java;\
HOTSEAM_CACHE=${PROJECT_BINARY_DIR}/jtreg/cache")
