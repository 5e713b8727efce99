hotseam_sources(sources)
# As in the agent, the handlers' objects come first, so that their copies of inline functions are the ones measured, and
# nothing is bound lazily.
hotseam_units(agent
  SOURCES $<TARGET_OBJECTS:hotseam_agent_signal_safe> $<TARGET_OBJECTS:hotseam_unwind_signal_safe>
          ${sources} ../hotspot/fake_jvm.cpp ../mock_file_server.cpp
  USES hotseam_agent)
target_link_options(agent_units PRIVATE LINKER:-z,now)

add_test(NAME signal_safety_check COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/planted_calls.sh
  ${CMAKE_COMMAND} ${CMAKE_C_COMPILER} ${CMAKE_NM} ${PROJECT_SOURCE_DIR}/agent/signal/check_signal_safety.cmake)
set_tests_properties(signal_safety_check PROPERTIES LABELS unit)
