hotseam_require(boost_test boost/test/unit_test.hpp boost_unit_test_framework libboost-test-dev)

add_library(hotseam_test_main STATIC main.cpp)
target_link_libraries(hotseam_test_main PUBLIC hotseam_settings dep::boost_test)
target_compile_definitions(hotseam_test_main PUBLIC BOOST_TEST_DYN_LINK HOTSEAM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
