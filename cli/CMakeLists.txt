hotseam_library(attach SOURCES attach/jvm_finder.cpp attach/listener.cpp attach/perf_data.cpp attach/process.cpp
  attach/readiness.cpp attach/target.cpp USES hotseam_hotspot)
hotseam_sources(sources EXCEPT attach/)
add_executable(hotseam ${sources} attach/agent_link.cpp attach/delivery.cpp attach/remote_run.cpp)
set_target_properties(hotseam PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(hotseam PRIVATE hotseam_attach hotseam_copied_stack hotseam_hotspot hotseam_crash hotseam_recording hotseam_symbols dep::cli11 dep::curl)
hotseam_compile_by_folder(hotseam)
if(NOT HOTSEAM_SANITIZE)
  # Binding the C++ library at each start would take a third of a look-up in the index.
  target_link_options(hotseam PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
endif()
