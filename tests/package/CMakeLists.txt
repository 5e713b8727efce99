if(HOTSEAM_SANITIZE)
  return()
endif()

add_test(NAME packages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packages.sh ${PROJECT_BINARY_DIR} ${HOTSEAM_JDK})
add_test(NAME clone COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/clone.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${HOTSEAM_JDK})

add_executable(own_runtime own_runtime.cpp ${PROJECT_SOURCE_DIR}/agent/support/find_object.cpp)
target_link_libraries(own_runtime PRIVATE hotseam_settings)
target_link_options(own_runtime PRIVATE -static-libstdc++ -static-libgcc)
add_test(NAME own_runtime COMMAND own_runtime)

foreach(program hotseam hotseam_library)
  target_link_options(${program} PRIVATE LINKER:-Map=${CMAKE_CURRENT_BINARY_DIR}/${program}.map)
endforeach()
add_test(NAME static_code COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/static_code.sh hotseam.map hotseam_library.map)

# The clone may have to compile everything.
set_tests_properties(packages clone own_runtime static_code PROPERTIES LABELS package TIMEOUT 1800)
