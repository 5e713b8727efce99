# tests/fuzz/run builds this, with clang. It is no part of the default build or of ctest.
add_executable(fuzzer EXCLUDE_FROM_ALL hs_err.cpp index.cpp inputs.cpp main.cpp recordings.cpp sources.cpp symbols.cpp unwind.cpp)
target_link_libraries(fuzzer PRIVATE hotseam_crash hotseam_recording hotseam_symbols hotseam_unwind)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
