add_executable(aranges_bench EXCLUDE_FROM_ALL aranges.cpp)
target_link_libraries(aranges_bench PRIVATE hotseam_symbols)

add_library(overhead_subject MODULE EXCLUDE_FROM_ALL overhead.cpp)
target_link_libraries(overhead_subject PRIVATE dep::jvmti)
target_compile_options(overhead_subject PRIVATE -O2 -g)
