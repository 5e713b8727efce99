hotseam_require(boost_test boost/test/unit_test.hpp boost_unit_test_framework libboost-test-dev)

add_library(hotseam_test_main STATIC main.cpp)
target_link_libraries(hotseam_test_main PUBLIC hotseam_settings dep::boost_test)
target_compile_definitions(hotseam_test_main PUBLIC BOOST_TEST_DYN_LINK HOTSEAM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
# Under an emulator, only the walker's units run.
if(CMAKE_CROSSCOMPILING)
  list(FILTER suites INCLUDE REGEX "/(unwind|hotspot)/CMakeLists.txt$")
endif()
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
