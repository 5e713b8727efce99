add_executable(hotseam conversion.cpp convert.cpp crash.cpp finishing.cpp index.cpp layout.cpp main.cpp postmortem.cpp report.cpp run.cpp symbolize.cpp)
set_target_properties(hotseam PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(hotseam PRIVATE hotseam_copied_stack hotseam_hotspot hotseam_hs_err hotseam_output hotseam_recording hotseam_symbols dep::cli11)
