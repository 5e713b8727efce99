hotseam_signal_safe_objects(unwind SOURCES x86_64/call_on_stack.S x86_64/fault_handler.cpp x86_64/guarded_copy.S
  x86_64/instruction.cpp)
hotseam_library(unwind SOURCES fault_guard.cpp module_finder.cpp remote_memory.cpp
  $<TARGET_OBJECTS:hotseam_unwind_signal_safe>
  USES hotseam_base ${CMAKE_DL_LIBS})

# A target of its own, so that libunwind never comes into a JVM.
hotseam_library(copied_stack SOURCES elf_image.cpp x86_64/copied_stack.cpp USES hotseam_unwind dep::unwind)
