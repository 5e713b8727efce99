set(HOTSEAM_TEST_JDKS "" CACHE STRING "Homes of JDKs to test on, besides the default one")
set(HOTSEAM_SHORT_TEST_JDKS "" CACHE STRING "Homes of JDKs for the short suite")

add_subdirectory(native)
add_custom_target(jtreg_needs)
add_dependencies(jtreg_needs hotseam_library hotseam hotseam_jars jtreg_subjects primes)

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

# hotseam_on_jdk(PREFIX HOME ARGUMENT...) adds a run of the tests, and sets `version`.
function(hotseam_on_jdk prefix home)
  execute_process(COMMAND ${home}/bin/javac -version OUTPUT_VARIABLE printed ERROR_VARIABLE printed)
  if(NOT printed MATCHES "javac (1\\.)?([0-9]+)")
    message(FATAL_ERROR "${home}/bin/javac does not run: name the home of a JDK")
  endif()
  set(version ${CMAKE_MATCH_2} PARENT_SCOPE)
  set(name ${prefix}_jdk${CMAKE_MATCH_2})
  while(TEST ${name})
    string(APPEND name _again)
  endwhile()
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} ${home} ${ARGN})
  # jtreg fills every core by itself.
  set_tests_properties(${name} PROPERTIES LABELS jtreg RUN_SERIAL ON TIMEOUT 1200)
endfunction()

set(versions "")
foreach(home IN LISTS homes)
  hotseam_on_jdk(jtreg ${home})
  list(APPEND versions ${version})
  set(home_of_${version} ${home})
endforeach()
foreach(home IN LISTS HOTSEAM_SHORT_TEST_JDKS)
  if(home)
    hotseam_on_jdk(jtreg_short ${home} -k:short ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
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

foreach(version 8 17 25)
  if(home_of_${version})
    hotseam_in_setting(server_jdk${version} server user ${home_of_${version}} -k:server ${CMAKE_CURRENT_SOURCE_DIR}/spans)
  endif()
endforeach()

hotseam_in_setting(jit_reasons jit user ${default_home} -k:inlining ${CMAKE_CURRENT_SOURCE_DIR}/jit)
hotseam_in_setting(jmh jit "" ${default_home} -k:jmh ${CMAKE_CURRENT_SOURCE_DIR}/jit)

# The short form, in each setting on another JDK. scripts/stress runs the full form in all, on all.
list(SORT versions COMPARE NATURAL)
list(GET versions 0 oldest)
list(GET versions -1 newest)
set(stress_settings root user container)
# The newest may need a loader of its own, in a folder that only root can read.
set(stress_homes ${home_of_${newest}} ${home_of_${oldest}} ${default_home})
foreach(setting home IN ZIP_LISTS stress_settings stress_homes)
  hotseam_in_setting(stress_${setting} stress ${setting} ${home} "-k:stress & !soak & !peer" ${CMAKE_CURRENT_SOURCE_DIR}/stress)
endforeach()
hotseam_in_setting(stress_peer stress user ${default_home} -k:peer ${CMAKE_CURRENT_SOURCE_DIR}/stress)

# It is long, so one JDK has to do.
add_test(NAME jtreg_cycles
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} ${default_home}
          ${CMAKE_CURRENT_SOURCE_DIR}/lifecycle/CyclesTest.java)
set_tests_properties(jtreg_cycles PROPERTIES LABELS jtreg RUN_SERIAL ON TIMEOUT 600 ENVIRONMENT HOTSEAM_JTREG_SUITE=cycles)
