hotseam_library(attach SOURCES attach/jvm_finder.cpp attach/listener.cpp attach/perf_data.cpp attach/process.cpp
  attach/readiness.cpp attach/target.cpp USES hotseam_hotspot)
add_executable(hotseam agent_options.cpp attach.cpp attach/agent_link.cpp attach/delivery.cpp attach/remote_run.cpp
  conversion.cpp convert.cpp crash.cpp diff.cpp finishing.cpp index.cpp inputs.cpp kernel_symbols.cpp layout.cpp
  main.cpp manual.cpp postmortem.cpp report.cpp run.cpp sources.cpp symbolize.cpp)
set_target_properties(hotseam PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(hotseam PRIVATE hotseam_attach hotseam_copied_stack hotseam_hotspot hotseam_hs_err hotseam_output hotseam_recording hotseam_symbols dep::cli11)
hotseam_compile_by_folder(hotseam)
