set(arch ${CMAKE_SYSTEM_PROCESSOR})
hotseam_signal_safe_objects(unwind SOURCES fault_handler.cpp ${arch}/call_on_stack.S ${arch}/guarded_copy.S
  ${arch}/instruction.cpp)
hotseam_library(unwind SOURCES fault_guard.cpp module_finder.cpp remote_memory.cpp
  $<TARGET_OBJECTS:hotseam_unwind_signal_safe>
  USES hotseam_log ${CMAKE_DL_LIBS})

# A target of its own, so that libunwind never comes into a JVM.
if(NOT HOTSEAM_AGENT_ONLY)
  hotseam_library(copied_stack SOURCES common/elf_image.cpp copied_stack.cpp USES hotseam_unwind dep::unwind)
endif()
