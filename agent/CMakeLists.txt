set(signal_safe files/child_command.cpp crash/crash_handler.cpp signal/outbox.cpp signal/sampler.cpp signal/stack_sender.cpp)
set(library_only run/entry.cpp support/find_object.cpp support/operator_new.cpp)
hotseam_sources(sources)
list(REMOVE_ITEM sources ${signal_safe} ${library_only})

hotseam_signal_safe_objects(agent SOURCES ${signal_safe})
hotseam_library(agent SOURCES ${sources} $<TARGET_OBJECTS:hotseam_agent_signal_safe>
  USES hotseam_hotspot hotseam_recording hotseam_java_helper Threads::Threads)
# Whatever the build type: the hooks rely on tail calls.
set_source_files_properties(events/nativemem/malloc_hooks.cpp events/lock/native_lock_source.cpp
  PROPERTIES COMPILE_OPTIONS "-O2;-foptimize-sibling-calls")
if(HOTSEAM_SANITIZE)
  return()
endif()

set(handler_objects $<TARGET_OBJECTS:hotseam_agent_signal_safe> $<TARGET_OBJECTS:hotseam_unwind_signal_safe>)
add_custom_command(OUTPUT signal_safety.checked
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=$<JOIN:${handler_objects},|>"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/signal/check_signal_safety.cmake
  COMMAND ${CMAKE_COMMAND} -E touch signal_safety.checked
  DEPENDS hotseam_agent_signal_safe hotseam_unwind_signal_safe ${handler_objects} signal/check_signal_safety.cmake
  COMMENT "Checking what the signal handlers call" VERBATIM)

# The handlers' objects come first, so that the linker keeps their copies of inline functions: the checked ones.
add_library(hotseam_library SHARED ${handler_objects} ${library_only} signal_safety.checked)
set_target_properties(hotseam_library PROPERTIES OUTPUT_NAME hotseam LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(hotseam_library PRIVATE hotseam_agent rt)
# -z now: lazy binding would enter the loader from a handler. -z nodelete: hooks and handlers outlive the JVM's unload.
target_link_options(hotseam_library PRIVATE -static-libstdc++ -static-libgcc
  LINKER:-z,now,-z,relro,-z,nodelete,-z,defs,--gc-sections,--build-id
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
