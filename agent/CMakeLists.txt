hotseam_signal_safe_objects(agent SOURCES child_command.cpp crash_handler.cpp outbox.cpp sampler.cpp
  stack_sender.cpp)
hotseam_library(agent SOURCES
  converter.cpp cpu_clocks.cpp crash_hooks.cpp event_sources.cpp import_patch.cpp jvmti_events.cpp lifecycle.cpp
  other_copy.cpp output_files.cpp private_heap.cpp reply_channel.cpp
  profiler.cpp recorder.cpp resident.cpp sample_signal.cpp thread_hooks.cpp thread_names.cpp transcriber.cpp
  object_sample.cpp alloc/alloc_source.cpp alloc/live_objects.cpp lock/class_file.cpp lock/helper_class.cpp
  lock/lock_capture.cpp lock/lock_source.cpp lock/park_hooks.cpp
  deopt/blob_hooks.cpp deopt/deopt_log.cpp deopt/deopt_source.cpp deopt/frame_events.cpp deopt/invalidation_hooks.cpp
  deopt/invalidations.cpp x86_64/call_patch.cpp
  kin.cpp own_thread.cpp profiler_commands.cpp rescued_files.cpp sampling_losses.cpp
  loop/archive.cpp loop/file_names.cpp loop/file_series.cpp loop/generations.cpp
  nativemem/interposer.cpp nativemem/malloc_hooks.cpp nativemem/nativemem_source.cpp nativemem/tracker.cpp
  gc/pause_source.cpp perf/perf_event.cpp perf/seccomp_probe.cpp
  wall/thread_state.cpp wall/wall_rounds.cpp wall/wall_source.cpp
  $<TARGET_OBJECTS:hotseam_agent_signal_safe>
  USES hotseam_hotspot hotseam_recording Threads::Threads)
# Whatever the build type: the hooks rely on tail calls.
set_source_files_properties(nativemem/malloc_hooks.cpp PROPERTIES COMPILE_OPTIONS "-O2;-foptimize-sibling-calls")
if(HOTSEAM_SANITIZE)
  return()
endif()

set(handler_objects $<TARGET_OBJECTS:hotseam_agent_signal_safe> $<TARGET_OBJECTS:hotseam_unwind_signal_safe>)
add_custom_command(OUTPUT signal_safety.checked
  COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=$<JOIN:${handler_objects},|>"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/check_signal_safety.cmake
  COMMAND ${CMAKE_COMMAND} -E touch signal_safety.checked
  DEPENDS hotseam_agent_signal_safe hotseam_unwind_signal_safe ${handler_objects} check_signal_safety.cmake
  COMMENT "Checking what the signal handlers call" VERBATIM)

# The handlers' objects come first, so that the linker keeps their copies of inline functions: the checked ones.
add_library(hotseam_library SHARED ${handler_objects} entry.cpp find_object.cpp operator_new.cpp signal_safety.checked)
set_target_properties(hotseam_library PROPERTIES OUTPUT_NAME hotseam LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(hotseam_library PRIVATE hotseam_agent)
# -z now: lazy binding would enter the loader from a handler. -z nodelete: hooks and handlers outlive the JVM's unload.
target_link_options(hotseam_library PRIVATE -static-libstdc++ -static-libgcc
  LINKER:-z,now,-z,relro,-z,nodelete,-z,defs,--gc-sections,--build-id
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
