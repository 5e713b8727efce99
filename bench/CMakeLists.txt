add_executable(aranges_bench EXCLUDE_FROM_ALL aranges.cpp)
target_link_libraries(aranges_bench PRIVATE hotseam_symbols)

add_executable(later_copies EXCLUDE_FROM_ALL later_copies.cpp)
target_link_libraries(later_copies PRIVATE hotseam_recording)

add_library(overhead_subject MODULE EXCLUDE_FROM_ALL overhead.cpp)
target_link_libraries(overhead_subject PRIVATE dep::jvmti)
target_compile_options(overhead_subject PRIVATE -O2 -g)

add_library(handler_clock MODULE EXCLUDE_FROM_ALL cost/handler_clock.cpp)
target_link_libraries(handler_clock PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(handler_clock PRIVATE -O2 -fno-exceptions -fno-threadsafe-statics)
target_link_options(handler_clock PRIVATE -Wl,--as-needed -Wl,-z,now)

add_executable(codec_bench EXCLUDE_FROM_ALL codec.cpp)
target_link_libraries(codec_bench PRIVATE hotseam_recording)
foreach(getter 3get 10get_signed 9get_count 9get_bytes)
  target_link_options(codec_bench PRIVATE LINKER:--wrap=_ZN7hotseam9IntReader${getter}Ev)
endforeach()

add_library(codec_scopes MODULE EXCLUDE_FROM_ALL codec_scopes.cpp)
target_link_libraries(codec_scopes PRIVATE hotseam_hotspot ${CMAKE_DL_LIBS})
