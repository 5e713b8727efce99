add_custom_target(jtreg_subjects)

# hotseam_subject(NAME SOURCE...) builds a library for the tests to profile, as a release would be built.
function(hotseam_subject name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE dep::jvmti Threads::Threads ${CMAKE_DL_LIBS})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls
    -fno-semantic-interposition -Wall -Wextra $<$<BOOL:${HOTSEAM_WERROR}>:-Werror>)
  add_dependencies(jtreg_subjects ${name})
endfunction()

hotseam_subject(subjects
  mixed.cpp threads.cpp unwinding.cpp ${CMAKE_SYSTEM_PROCESSOR}/odd_frames.S)
hotseam_subject(faults faults.cpp)
hotseam_subject(annotated annotated.cpp)
hotseam_subject(tracing tracing.cpp)
hotseam_subject(allocations allocations.cpp)
hotseam_subject(early_allocations early_allocations.cpp)
hotseam_subject(allocator allocator.cpp)
target_compile_options(allocator PRIVATE -fno-builtin -fsemantic-interposition)
hotseam_subject(hider hider.cpp)
hotseam_subject(waits waits.cpp)
hotseam_subject(plugin_host plugin_host.cpp)
hotseam_subject(first_plugin plugin.cpp)
target_compile_definitions(first_plugin PRIVATE PLUGIN_WORK=first_work PLUGIN_FRAME_BYTES=256)
hotseam_subject(second_plugin plugin.cpp)
target_compile_definitions(second_plugin PRIVATE PLUGIN_WORK=second_work PLUGIN_FRAME_BYTES=1024)
# Linked for an address at which it cannot be loaded, as the vDSO is under gVisor and Linux 3.10.
hotseam_subject(displaced_plugin plugin.cpp)
target_compile_definitions(displaced_plugin PRIVATE PLUGIN_WORK=displaced_work PLUGIN_FRAME_BYTES=256)
target_link_options(displaced_plugin PRIVATE LINKER:-Ttext-segment=0xffffffffff700000)
hotseam_subject(first_bare_plugin plugin.cpp)
hotseam_subject(second_bare_plugin plugin.cpp)
foreach(which first second)
  target_compile_definitions(${which}_bare_plugin PRIVATE $<TARGET_PROPERTY:${which}_plugin,COMPILE_DEFINITIONS>)
  target_link_options(${which}_bare_plugin PRIVATE LINKER:--build-id=none)
endforeach()
hotseam_subject(neighbours neighbours.cpp)
hotseam_subject(guests guests.cpp ${CMAKE_SYSTEM_PROCESSOR}/odd_frames.S)
# Binding a function at its first call takes more stack than its threads have left.
target_link_options(guests PRIVATE LINKER:-z,now)

set(go_name_of_x86_64 amd64)
set(go_name_of_aarch64 arm64)
find_program(HOTSEAM_GO go HINTS /usr/lib/go-1.19/bin NO_CMAKE_FIND_ROOT_PATH REQUIRED)
add_custom_command(OUTPUT libprimes.so
  COMMAND ${CMAKE_COMMAND} -E env GO111MODULE=off CGO_ENABLED=1 CC=${CMAKE_C_COMPILER}
          GOARCH=${go_name_of_${CMAKE_SYSTEM_PROCESSOR}} GOCACHE=${PROJECT_BINARY_DIR}/go-cache
          ${HOTSEAM_GO} build -buildmode=c-shared -o libprimes.so ${CMAKE_CURRENT_SOURCE_DIR}/go/primes.go
  DEPENDS go/primes.go VERBATIM)
add_custom_target(primes ALL DEPENDS libprimes.so)

foreach(program seccomp_launcher perf_probe)
  add_executable(${program} ${program}.cpp)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR})
  add_dependencies(jtreg_subjects ${program})
endforeach()
