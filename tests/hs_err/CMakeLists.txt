hotseam_units(hs_err SOURCES hs_err_test.cpp USES hotseam_crash)
target_compile_definitions(hs_err_units PRIVATE HOTSEAM_SUBJECTS="${CMAKE_CURRENT_BINARY_DIR}")

# hs_err_subject(KIND flag...) builds KIND/subject.
function(hs_err_subject kind)
  add_executable(hs_err_${kind} subject.cpp)
  target_compile_options(hs_err_${kind} PRIVATE -O1 -g)
  target_link_options(hs_err_${kind} PRIVATE -Wl,--build-id ${ARGN})
  set_target_properties(hs_err_${kind} PROPERTIES OUTPUT_NAME subject RUNTIME_OUTPUT_DIRECTORY ${kind})
  add_dependencies(hs_err_units hs_err_${kind})
endfunction()

hs_err_subject(pie -pie)
hs_err_subject(fixed -no-pie)
hs_err_subject(rebuilt -pie)
target_compile_definitions(hs_err_rebuilt PRIVATE REBUILT)
