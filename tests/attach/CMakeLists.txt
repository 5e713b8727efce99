hotseam_units(attach SOURCES attach_test.cpp USES hotseam_attach)
if(HOTSEAM_SANITIZE)
  return()
endif()

foreach(name refusals containers memory_limit)
  add_test(NAME attach_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${PROJECT_BINARY_DIR} ${HOTSEAM_JDK})
  set_tests_properties(attach_${name} PROPERTIES LABELS attach TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()
