hotseam_sources(sources)
hotseam_units(recording SOURCES ${sources} ../faults/watched_heap.cpp
  USES hotseam_recording Threads::Threads)

# x86-64 and its emulators keep an order among loads and stores that aarch64 does not. ThreadSanitizer assumes none.
if(NOT HOTSEAM_SANITIZE)
  add_executable(lock_free_races lock_free_test.cpp ../main.cpp)
  target_link_libraries(lock_free_races PRIVATE hotseam_recording dep::boost_test Threads::Threads)
  target_compile_definitions(lock_free_races PRIVATE BOOST_TEST_DYN_LINK)
  # It does not follow fences, so it judges the cache by its atomic words alone.
  target_compile_options(lock_free_races PRIVATE -fsanitize=thread -O1 $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
  target_link_options(lock_free_races PRIVATE -fsanitize=thread)
  add_test(NAME lock_free_races COMMAND lock_free_races)
  set_tests_properties(lock_free_races PROPERTIES LABELS unit TIMEOUT 300)
endif()
