if(HOTSEAM_SANITIZE)
  return()
endif()

add_test(NAME packages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packages.sh ${PROJECT_BINARY_DIR} ${HOTSEAM_JDK})
set_tests_properties(packages PROPERTIES LABELS package TIMEOUT 600)
