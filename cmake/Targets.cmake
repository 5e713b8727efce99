# Compiler settings for our own code. Test subjects choose their own flags and do not link this.
add_library(hotseam_settings INTERFACE)
target_include_directories(hotseam_settings INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(hotseam_settings INTERFACE HOTSEAM_VERSION="${PROJECT_VERSION}"
  HOTSEAM_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}")
target_compile_options(hotseam_settings INTERFACE
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers -fvisibility=hidden -ffunction-sections -fdata-sections
  # GCC 12 reports overlaps that cannot happen in std::string concatenation.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
  $<$<BOOL:${HOTSEAM_WERROR}>:-Werror>)
# Lines and inlined calls are all that a profile or a crash report needs, and the rest takes a quarter of a build's time.
target_compile_options(hotseam_settings INTERFACE $<$<CONFIG:RelWithDebInfo>:-g1>)
if(HOTSEAM_SANITIZE)
  target_compile_options(hotseam_settings INTERFACE -fsanitize=address,undefined -fno-sanitize-recover=all -O0 -g1)
  target_compile_definitions(hotseam_settings INTERFACE _GLIBCXX_ASSERTIONS HOTSEAM_SANITIZE)
  target_link_options(hotseam_settings INTERFACE -fsanitize=address,undefined)
endif()

# Most of a build's time goes into the standard library's templates, so a folder's files are compiled as one. They must
# therefore not share a private name.
function(hotseam_compile_by_folder target)
  if(NOT HOTSEAM_BY_FOLDER)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE -Wno-shadow $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage -Wshadow=local>)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    string(REGEX REPLACE "/?${CMAKE_SYSTEM_PROCESSOR}$" "" folder "${folder}")
    string(MAKE_C_IDENTIFIER "in_${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# hotseam_sources(VARIABLE [EXCEPT regex]) lists the .cpp files in and below the present folder.
function(hotseam_sources variable)
  cmake_parse_arguments(ARG "" "EXCEPT" "" ${ARGN})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(ARG_EXCEPT)
    list(FILTER files EXCLUDE REGEX "^(${ARG_EXCEPT})")
  endif()
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

# hotseam_keep_own_processor(VARIABLE) drops the files in other processors' folders from a list.
function(hotseam_keep_own_processor variable)
  set(others x86_64 aarch64)
  list(REMOVE_ITEM others ${CMAKE_SYSTEM_PROCESSOR})
  list(JOIN others | others)
  list(FILTER ${variable} EXCLUDE REGEX "(^|/)(${others})/")
  set(${variable} ${${variable}} PARENT_SCOPE)
endfunction()

# hotseam_library(NAME SOURCES file... [USES target...]) defines the static library hotseam_NAME.
function(hotseam_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  add_library(hotseam_${name} STATIC ${ARG_SOURCES})
  target_link_libraries(hotseam_${name} PUBLIC hotseam_settings ${ARG_USES})
  # These have parts that only the command line uses, and the agent takes only the objects that it needs.
  if(HOTSEAM_SANITIZE OR HOTSEAM_AGENT_ONLY OR NOT name MATCHES "^(hotspot|recording|unwind)$")
    hotseam_compile_by_folder(hotseam_${name})
  endif()
endfunction()

# hotseam_units(NAME SOURCES file... USES target... [APART label...]) defines the Boost.Test program NAME_units.
# The cases with a label in APART are a ctest test of their own, so that it shows if they were skipped.
function(hotseam_units name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES;APART" ${ARGN})
  add_executable(${name}_units ${ARG_SOURCES})
  target_link_libraries(${name}_units PRIVATE hotseam_test_main ${ARG_USES})
  hotseam_compile_by_folder(${name}_units)
  # Boost.Test's macros take several times longer to optimize than the tests take to run, unless they are emulated.
  target_compile_options(${name}_units PRIVATE $<IF:$<BOOL:${CMAKE_CROSSCOMPILING}>,-Og,-O0> -g1)
  list(TRANSFORM ARG_APART PREPEND --run_test=!@ OUTPUT_VARIABLE without)
  add_test(NAME ${name}_units COMMAND ${name}_units --report_level=short ${without})
  set(properties TIMEOUT 600 ENVIRONMENT HOTSEAM_CACHE=${PROJECT_BINARY_DIR}/tests/cache)
  set_tests_properties(${name}_units PROPERTIES LABELS unit ${properties})
  foreach(label IN LISTS ARG_APART)
    add_test(NAME ${name}_${label} COMMAND ${name}_units --log_level=test_suite --run_test=@${label})
    set_tests_properties(${name}_${label} PROPERTIES LABELS unit ${properties}
      SKIP_REGULAR_EXPRESSION "is skipped because precondition")
  endforeach()
endfunction()

# hotseam_signal_safe_objects(NAME SOURCES file...) defines the object library hotseam_NAME_signal_safe, for code that
# runs in signal handlers. agent/ checks what these objects import.
function(hotseam_signal_safe_objects name)
  cmake_parse_arguments(ARG "" "" "SOURCES" ${ARGN})
  add_library(hotseam_${name}_signal_safe OBJECT ${ARG_SOURCES})
  target_link_libraries(hotseam_${name}_signal_safe PUBLIC hotseam_settings)
  if(NOT HOTSEAM_SANITIZE)
    # Whatever the build type and the distribution's flags: these would call into the C or C++ library.
    target_compile_options(hotseam_${name}_signal_safe PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O2 -fno-exceptions -fno-rtti
      -fno-stack-protector -fno-lto -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS -Wframe-larger-than=2048>)
  endif()
endfunction()
