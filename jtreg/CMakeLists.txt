set(HOTSEAM_TEST_JDKS "" CACHE STRING "Homes of JDKs to test on, besides the default one")

add_custom_target(jtreg_needs)
add_dependencies(jtreg_needs hotseam_library hotseam)

# hotseam_subject(NAME SOURCE...) builds a library for the tests to profile, as a release would be built.
function(hotseam_subject name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE dep::jvmti Threads::Threads ${CMAKE_DL_LIBS})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls
    -fno-semantic-interposition -Wall -Wextra $<$<BOOL:${HOTSEAM_WERROR}>:-Werror>)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY native)
  add_dependencies(jtreg_needs ${name})
endfunction()

hotseam_subject(subjects
  native/mixed.cpp native/threads.cpp native/unwinding.cpp native/x86_64/odd_frames.S)
hotseam_subject(faults native/faults.cpp)
hotseam_subject(annotated native/annotated.cpp)
hotseam_subject(tracing native/tracing.cpp)
hotseam_subject(allocations native/allocations.cpp)
hotseam_subject(early_allocations native/early_allocations.cpp)
hotseam_subject(allocator native/allocator.cpp)
target_compile_options(allocator PRIVATE -fno-builtin -fsemantic-interposition)
hotseam_subject(waits native/waits.cpp)
hotseam_subject(plugin_host native/plugin_host.cpp)
hotseam_subject(first_plugin native/plugin.cpp)
target_compile_definitions(first_plugin PRIVATE PLUGIN_WORK=first_work PLUGIN_FRAME_BYTES=256)
hotseam_subject(second_plugin native/plugin.cpp)
target_compile_definitions(second_plugin PRIVATE PLUGIN_WORK=second_work PLUGIN_FRAME_BYTES=1024)
hotseam_subject(first_bare_plugin native/plugin.cpp)
hotseam_subject(second_bare_plugin native/plugin.cpp)
foreach(which first second)
  target_compile_definitions(${which}_bare_plugin PRIVATE $<TARGET_PROPERTY:${which}_plugin,COMPILE_DEFINITIONS>)
  target_link_options(${which}_bare_plugin PRIVATE LINKER:--build-id=none)
endforeach()
hotseam_subject(neighbours native/neighbours.cpp)
hotseam_subject(guests native/guests.cpp native/x86_64/odd_frames.S)
# Binding a function at its first call takes more stack than its threads have left.
target_link_options(guests PRIVATE LINKER:-z,now)

find_program(HOTSEAM_GO go HINTS /usr/lib/go-1.19/bin REQUIRED)
add_custom_command(OUTPUT native/libprimes.so
  COMMAND ${CMAKE_COMMAND} -E env GO111MODULE=off GOCACHE=${PROJECT_BINARY_DIR}/go-cache
          ${HOTSEAM_GO} build -buildmode=c-shared -o native/libprimes.so ${CMAKE_CURRENT_SOURCE_DIR}/native/go/primes.go
  DEPENDS native/go/primes.go VERBATIM)
add_custom_target(primes ALL DEPENDS native/libprimes.so)
add_dependencies(jtreg_needs primes)

foreach(program seccomp_launcher perf_probe)
  add_executable(${program} native/${program}.cpp)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY native)
  add_dependencies(jtreg_needs ${program})
endforeach()

# jtreg itself needs Java 11 or later, whatever the JDK under test.
find_program(HOTSEAM_JTREG_JAVA java HINTS /usr/lib/jvm/java-17-openjdk-amd64/bin ${HOTSEAM_JDK}/bin)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/settings.sh "export JTREG_JAVA=\${JTREG_JAVA:-'${HOTSEAM_JTREG_JAVA}'}\n")

set(homes "")
foreach(home IN LISTS HOTSEAM_JDK HOTSEAM_TEST_JDKS)
  if(home)
    file(REAL_PATH ${home} home)
    list(APPEND homes ${home})
  endif()
endforeach()
list(REMOVE_DUPLICATES homes)

set(versions "")
foreach(home IN LISTS homes)
  execute_process(COMMAND ${home}/bin/javac -version OUTPUT_VARIABLE version ERROR_VARIABLE version)
  if(NOT version MATCHES "javac (1\\.)?([0-9]+)")
    message(FATAL_ERROR "${home}/bin/javac does not run: name the home of a JDK in HOTSEAM_TEST_JDKS")
  endif()
  list(APPEND versions ${CMAKE_MATCH_2})
  set(home_of_${CMAKE_MATCH_2} ${home})
  set(name jtreg_jdk${CMAKE_MATCH_2})
  while(TEST ${name})
    string(APPEND name _again)
  endwhile()
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} ${home})
  # jtreg fills every core by itself.
  set_tests_properties(${name} PROPERTIES LABELS jtreg RUN_SERIAL ON TIMEOUT 1200)
endforeach()

# hotseam_in_setting(NAME LABEL SETTING HOME ARGUMENT...) runs tests as root, as a user, or as a user in a container.
function(hotseam_in_setting name label setting home)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} ${home} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} RUN_SERIAL ON TIMEOUT 1200 SKIP_RETURN_CODE 77
    ENVIRONMENT "HOTSEAM_JTREG_SUITE=${label};HOTSEAM_SETTING=${setting};HOTSEAM_STRESS_SCALE=1")
endfunction()

# The runs above are in the setting of whoever starts them, which in CI is root.
list(GET homes 0 default_home)
foreach(setting user container)
  hotseam_in_setting(accuracy_${setting} accuracy ${setting} ${default_home} -k:accuracy ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()
foreach(setting root user container)
  hotseam_in_setting(bursts_${setting} bursts ${setting} ${default_home} -k:alone ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()

# The short form, in each setting on another JDK. scripts/stress runs the full form in all, on all.
list(SORT versions COMPARE NATURAL)
list(GET versions 0 oldest)
list(GET versions -1 newest)
set(stress_settings root user container)
set(stress_homes ${home_of_${oldest}} ${home_of_${newest}} ${default_home})
foreach(setting home IN ZIP_LISTS stress_settings stress_homes)
  hotseam_in_setting(stress_${setting} stress ${setting} ${home} "-k:stress & !soak & !peer" ${CMAKE_CURRENT_SOURCE_DIR}/stress)
endforeach()
hotseam_in_setting(stress_peer stress user ${default_home} -k:peer ${CMAKE_CURRENT_SOURCE_DIR}/stress)

# It is long, so one JDK has to do.
add_test(NAME jtreg_cycles
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} ${default_home}
          ${CMAKE_CURRENT_SOURCE_DIR}/lifecycle/CyclesTest.java)
set_tests_properties(jtreg_cycles PROPERTIES LABELS jtreg RUN_SERIAL ON TIMEOUT 600 ENVIRONMENT HOTSEAM_JTREG_SUITE=cycles)
